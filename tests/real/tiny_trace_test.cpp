#include "real/tiny_fixture.h"
#include "real/traced.h"

#include "base/text.h"
#include "search/traced_server.h"
#include "trace/trace_file.h"
#include "trace/traced_pair.h"

namespace neartie::test {
namespace {

using testing::HasSubstr;

struct Nudge {
    std::string family, weights, op;
    int layer = 0;
};

std::ostream& operator<<(std::ostream& out, const Nudge& nudge) {
    return out << nudge.family;
}

const std::vector<Nudge>& everyNudge() {
    static const std::vector<Nudge> all{{"window-then-full", "blk.1.attn_v.weight", "MUL_MAT", 1},
                                        {"dense", "blk.2.ffn_up.weight", "MUL_MAT", 2},
                                        {"experts", "blk.1.ffn_down_exps.weight", "MUL_MAT_ID", 1},
                                        {"window", "blk.3.attn_q_norm.weight", "MUL", 3},
                                        {"per-layer-inputs", "blk.2.proj.weight", "MUL_MAT", 2},
                                        {"hybrid-delta", "blk.2.ssm_conv1d.weight", "SSM_CONV", 2},
                                        {"hybrid-conv", "blk.2.shortconv.conv.weight", "SSM_CONV", 2}};
    return all;
}

class ModelFamily : public TinyLlama, public testing::WithParamInterface<Nudge> {
protected:
    Traced traceNudge(const std::string& flags, const std::map<std::string, std::string>& env) {
        const Nudge& nudge = GetParam();
        Study study = briefly("repeat", {tiny(nudge.family, flags), tiny(nudge.family, flags, nudge.weights)});
        for (Arm& arm : study.arms)
            arm.env = env;
        Traced traced(study, Measured(study));
        const Origin origin = traced.found.origin.value_or(Origin());
        EXPECT_EQ(std::tie(origin.op, origin.layer, origin.weights), std::tie(nudge.op, nudge.layer, nudge.weights));
        EXPECT_EQ(origin.kind, Origin::Kind::Weights);
        EXPECT_NEAR(origin.size.value_or(DifferenceSize()).relative, 0.05, 1e-3);
        EXPECT_THAT(traced.found.unhashed, testing::IsEmpty());
        return traced;
    }
};

TEST_P(ModelFamily, HasItsNudgedWeightTracedOnTheCpu) {
    traceNudge({}, {});
}

using ModelFamilyOnDevice = ModelFamily;

TEST_P(ModelFamilyOnDevice, HasItsNudgedWeightTracedOnVulkan) {
    const char* driver = std::getenv("NEARTIE_VULKAN_DRIVER");
    if (driver == nullptr)
        GTEST_SKIP() << "SKIPPED: fetch a software Vulkan device with tools/get-vulkan-device";
    // Wider steps give NaN on the software device, with no tracer too.
    const Traced traced =
        traceNudge("-ngl 99 --fit off -ub 8", {{"VK_ICD_FILENAMES", driver}, {"GGML_VK_VISIBLE_DEVICES", "0"}});
    EXPECT_THAT(traced.found.origin.value().backend, testing::Each("Vulkan0"));
    EXPECT_THAT(traced.text.evidence, HasSubstr("turned fusion off"));
}

INSTANTIATE_TEST_SUITE_P(Every, ModelFamily, testing::ValuesIn(everyNudge()));
// The software device compiles shaders for a minute. CI has time for one family: that with two masks of one name.
INSTANTIATE_TEST_SUITE_P(First, ModelFamilyOnDevice, testing::Values(everyNudge().front()));
INSTANTIATE_TEST_SUITE_P(Long, ModelFamilyOnDevice, testing::ValuesIn(everyNudge().begin() + 1, everyNudge().end()));

TEST_F(TinyLlama, RoundingFlipsAnExpertWhoseMarginIsSmall) {
    Study study = briefly("repeat", {tiny("experts"), tiny("experts", "-ctk q8_0 -ctv q8_0")});
    study.prompts = {{.text = "A long prompt gives the routers many choices, and a few of them are close to a tie."}};
    const Traced traced(study, Measured(study));
    const ExpertChanges experts = traced.found.experts.value();
    ASSERT_THAT(experts.changed, testing::Not(testing::IsEmpty()));
    EXPECT_LT(experts.changed.size(), experts.compared / 5);
    const ExpertChange& first = experts.changed.front();
    EXPECT_NE(first.chosen[0], first.chosen[1]);
    EXPECT_THAT(first.margins, testing::Each(testing::Optional(testing::AllOf(testing::Ge(0), testing::Lt(0.02)))));
    EXPECT_THAT(traced.text.inside, HasSubstr("the router's margin was"));
}

TEST_F(TinyLlama, ADraftIsTracedToTheWiderStepThatChecksIt) {
    const Study study = briefly("repeat", {tiny("experts", "--spec-default")}, 120);
    const Measured run(study);
    // The second answer is drafted from the first.
    ASSERT_GT(run.recording.answers[AnswerId{1}].counts.draftedTokens, 32);
    const Traced traced(study, run, PairToTrace{{AnswerId{0}, AnswerId{1}}});
    const Origin origin = traced.found.origin.value();
    EXPECT_GE(origin.position, traced.found.promptLength);
    EXPECT_EQ(origin.rows[0], 1U);
    EXPECT_GT(origin.rows[1], 1U);
}

TEST_F(TinyLlama, ADifferenceThatOnlyAFusedKernelMakesIsSaidToBeThat) {
    const Study study = briefly("repeat", {withPlantedFault(tiny("dense", "-ub 8"), "none"),
                                           withPlantedFault(tiny("dense", "-ub 8"), "fused")});
    const Traced traced(study, Measured(study));
    EXPECT_EQ(traced.found.outcome, TraceOutcome::OnlyWithFusion);
    EXPECT_THAT(traced.text.headline, HasSubstr("fused kernel"));
}

TEST_F(TinyLlama, AStaggeredRoundTakesTheSameStepsInEveryReplay) {
    const Study study = briefly("width", {tiny("dense")}, 120);
    const Measured run(study);
    const auto round = std::ranges::find(run.recording.rounds, step::Staggered, &Round::step);
    ASSERT_NE(round, run.recording.rounds.end());
    const Replay replay(RecordingFile(run.file), run.recording, {round->answers.back(), round->answers.back()});
    const auto play = [&](TracerOrders::Task task, Joining joining) {
        RunObserver nobody;
        TracedServer server(study, {}, {.task = task}, nobody, {});
        server.open();
        std::vector<Digest> bits;
        for (const Replay::Reply& reply : server.send(replay, joining, Seconds(0.02)))
            bits.push_back(reply.payload->fingerprint());
        return std::pair(bits, server.traces().front());
    };
    const auto [bits, steps] = play(TracerOrders::Task::HashRows, Joining::StepsApart);
    for (int again = 0; again < 3; ++again) {
        const auto [bitsAgain, stepsAgain] = play(TracerOrders::Task::NoteSteps, Joining::StepsApart);
        EXPECT_TRUE(tookSameSteps(steps, stepsAgain));
        EXPECT_EQ(bits, bitsAgain);
    }
    const auto [bitsTogether, together] = play(TracerOrders::Task::HashRows, Joining::Together);
    EXPECT_FALSE(tookSameSteps(steps, together));
    // All three copies share the round's very first step.
    const TraceFile file = parseTrace(together);
    const auto first = std::ranges::find(file.steps, file.steps.back().round, &TraceStep::round);
    EXPECT_EQ(first->outputs, 3U);
}

TEST_F(TinyLlama, AModelThatIsLoadedAgainIsStillTraced) {
    const Study study = briefly("repeat", {tiny("dense", "--sleep-idle-seconds 1")});
    const Measured run(study);
    const Replay replay(RecordingFile(run.file), run.recording, {AnswerId{0}, AnswerId{0}});
    RunObserver nobody;
    TracedServer server(study, {}, {}, nobody, {});
    server.open();
    server.send(replay, {}, {});
    while (!contains(fetch(server.endpoint(), {.route = "/props"}).body, R"("is_sleeping":true)"))
        sleepFor(Seconds(0.2), {});
    const Replay::Reply reply = server.send(replay, {}, {}).back();
    EXPECT_TRUE(holdsAnswer(server.traces().front(), *reply.payload, reply.label));
}

} // namespace
} // namespace neartie::test
