// Servers that vary for their clients in ways that Neartie's own requests could hide, and faults that look like
// another cause. Each is planted in the lab.
#include "base/json.h"
#include "causes/lab_study.h"
#include "model/prompt_json.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSubsetOf;
using testing::Not;

/// One start of a lab that has no fault but the one that these flags plant.
Study plantedStudy(const std::string& flags, std::vector<std::string> probes = {}) {
    Study study = labStudy("--batch-invariant " + flags);
    study.starts = 1;
    study.probes = std::move(probes);
    study.request.maxTokens = 16;
    return study;
}

Study twoArms(const std::string& control, const std::string& other) {
    Study study = plantedStudy(control, {"repeat"});
    study.request.maxTokens = 48;
    study.rounds = 2;
    study.arms.push_back(plantedStudy(other).arms.front());
    study.arms.back().name = "other";
    return study;
}

TEST(PlainRequest, ShowsASamplerThatDrawsAtTemperatureZero) {
    const Measured run(plantedStudy("--xtc-probability 0.5"));
    EXPECT_EQ(run.probe("repeat").verdict, Verdict::Differs);
    EXPECT_THAT(run.arm().causes, ElementsAre("sampler")) << run.story();
    EXPECT_THAT(verdictOf(run.text), HasSubstr("xtc_probability = 0.5"));
    EXPECT_THAT(run.arm().remedy, ElementsAre("--xtc-probability", "0"));
    EXPECT_EQ(run.arm().evidence, Grade::Bits);
}

TEST(PlainRequest, ShowsThatSamplerInAPastedRequestToo) {
    Study study = plantedStudy("--xtc-probability 0.5");
    study.prompts.push_back(
        promptAsItIs(R"({"messages":[{"role":"user","content":"A lighthouse"}],"temperature":0,"max_tokens":16})",
                     "/v1/chat/completions"));
    const Measured run(study);
    EXPECT_THAT(run.arm().causes, ElementsAre("sampler")) << run.story();
}

TEST(PlainRequest, TellsTwoArmsApartThatDifferOnlyInADefaultPenalty) {
    const Measured run(twoArms("", "--repeat-penalty 3"));
    EXPECT_EQ(run.arm(1).verdict, Verdict::NoDifferenceSeen) << run.story(1);
    EXPECT_EQ(run.findings.comparisons.at(0).verdict, Verdict::Differs);
    EXPECT_THAT(run.comparisonSummary(0), HasSubstr("plain requests get other texts"));
    EXPECT_EQ(Measured(twoArms("", "")).findings.verdict, Verdict::NoDifferenceSeen);
}

TEST(PlainRequest, KeepsAnArmThatDrawsFromMatchingTheControl) {
    EXPECT_NE(verdictAt(Measured(twoArms("", "--xtc-probability 0.5")).findings, Gate::MatchesControl),
              Verdict::NoDifferenceSeen);
}

TEST(Form, IsTheCauseIfTheTextFollowsStreamingOrLogprobs) {
    for (const auto& [flag, words] :
         {std::pair("streaming", "whether it is streamed"), {"logprobs", "whether logprobs are asked for."}}) {
        const Measured run(plantedStudy(std::string("--text-depends-on ") + flag, {"repeat"}));
        EXPECT_THAT(run.arm().causes, ElementsAre("form")) << run.story();
        EXPECT_THAT(verdictOf(run.text), HasSubstr(words));
    }
}

TEST(Gateway, ThatReplaysRepliesIsNoPass) {
    for (const char* sign : {"silent", "header"}) {
        const Measured run(plantedStudy(std::string("--openai-only --timed-share --gateway-cache ") + sign));
        EXPECT_NE(run.findings.verdict, Verdict::NoDifferenceSeen) << run.story();
        EXPECT_THAT(verdictOf(run.text), AllOf(HasSubstr("gateway replayed"), Not(HasSubstr("never hit"))));
        EXPECT_THAT(run.arm().causes, IsEmpty());
    }
}

TEST(Gateway, ThatCanBeBypassedShowsTheServerBehindIt) {
    const Measured noisy(plantedStudy("--openai-only --timed-share --gateway-cache litellm", {"repeat"}));
    EXPECT_EQ(noisy.findings.verdict, Verdict::Differs);
    EXPECT_THAT(verdictOf(noisy.text), Not(HasSubstr("replayed")));
    EXPECT_EQ(Measured(plantedStudy("--openai-only --gateway-cache litellm", {"repeat"})).findings.verdict,
              Verdict::NoDifferenceSeen);
}

TEST(Gateway, IsNotSuspectedOfAServerThatGivesEveryReplyOneId) {
    const Measured run(plantedStudy("--openai-only"));
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen) << run.story();
}

class OtherPeoplesRequest : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Lab, OtherPeoplesRequest,
                         testing::Values("sampling", "seed", "penalty", "adapter", "adapter --openai-only"));

TEST_P(OtherPeoplesRequest, MovesAGreedyAnswerBesideIt) {
    const Measured run(plantedStudy("--adapters 1 --neighbour-path " + GetParam(), {"width", "neighbours"}));
    EXPECT_THAT(run.arm().causes, ElementsAre("neighbours")) << run.story();
}

TEST(Neighbours, GoWithoutASeedIfTheServerRejectsOne) {
    const Measured run(plantedStudy("--reject seed", {"neighbours"}));
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen) << run.story();
    EXPECT_THAT(run.armText().notes, Contains(HasSubstr("rejected the field seed")));
}

Study withAnImage(const std::string& flags) {
    Study study = plantedStudy("--adapters 1 " + flags, {"cache"});
    study.rounds = 2;
    study.prompts = {conversationPrompt(parseJson(R"([{"role":"user","content":[{"type":"text","text":"A lighthouse"},
        {"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]}])"))};
    return study;
}

TEST(CacheKeyedOnTheText, GivesASecondImageOrAdapterTheFirstOnesAnswer) {
    for (const std::string protocol : {"", " --openai-only"}) {
        for (const std::string what : {"image", "adapter"}) {
            const Measured run(withAnImage(std::string("--cache-ignores ").append(what).append(protocol)));
            // Without a cold read, such a cache cannot be told from a server that ignores the attachment.
            EXPECT_THAT(protocol.empty() ? run.arm().causes : run.arm().suspects, Contains("cache"))
                << what << protocol << run.story();
            EXPECT_THAT(verdictOf(run.text), HasSubstr("another " + what));
        }
        EXPECT_EQ(Measured(withAnImage(protocol)).findings.verdict, Verdict::NoDifferenceSeen) << protocol;
    }
}

TEST(Overlap, InAFewRoundsDoesNotRuleWidthOut) {
    const Measured run(plantedStudy("--overlap-every 8", {"width"}));
    EXPECT_EQ(run.probe("width").status, FactorStatus::Unknown) << run.story();
    EXPECT_LE(run.probe("width").trials, 2U);
}

TEST(Evidence, LogprobsOfTwoValuesAreNotBits) {
    const Measured run(plantedStudy("--coarse-logprobs", {"repeat"}));
    EXPECT_EQ(run.arm().evidence, Grade::Tokens);
    EXPECT_THAT(run.text.notes, Contains(HasSubstr("only one or two values")));
}

TEST(Evidence, AnUnknownEndingIsNoWholeAnswer) {
    const Measured run(plantedStudy("--openai-only --finish-reason insufficient_system_resource", {"repeat"}));
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("insufficient_system_resource"));
}

TEST(Evidence, ALogprobThatOneSideLacksIsNoDifferenceAndHidesNone) {
    const Measured steady(plantedStudy("--drop-logprobs", {"width"}));
    EXPECT_EQ(steady.findings.verdict, Verdict::NoDifferenceSeen) << steady.story();
    EXPECT_EQ(steady.cell("width", 4).states, 1U);
    Study moving = plantedStudy("", {"width"});
    moving.arms = labStudy("--drop-logprobs").arms;
    EXPECT_THAT(Measured(moving).arm().causes, ElementsAre("width"));
}

TEST(ColdRead, IsNotClaimedIfTheServerRejectsItsField) {
    const Measured run(plantedStudy("--cache-f16 --reject cache_prompt"));
    EXPECT_FALSE(run.recording.starts.front().capabilities.coldRead);
    EXPECT_THAT(run.arm().causes, ElementsAre("cache")) << run.story();
}

TEST(PastedRequest, GetsItsArmsModelAndRequestKeys) {
    Study study = twoArms("--adapters 1", "--adapters 1");
    study.prompts = {promptAsItIs(
        R"({"messages":[{"role":"user","content":"A lighthouse"}],"temperature":0,"max_tokens":48,"logprobs":true})",
        "/v1/chat/completions")};
    EXPECT_EQ(Measured(study).findings.verdict, Verdict::NoDifferenceSeen);
    for (const auto& change : std::vector<void (*)(Arm&)>{
             [](Arm& arm) { arm.model = "adapter-0"; }, [](Arm& arm) { arm.request.extra = R"({"repeat_penalty":3})"; },
             [](Arm& arm) { arm.request = {.temperature = 2, .seed = 1}; }}) {
        Study changed = study;
        change(changed.arms[1]);
        EXPECT_EQ(Measured(changed).findings.comparisons.at(0).verdict, Verdict::Differs);
    }
}

TEST(RareFault, IsNotBlamedOnTheProbeThatSendsMost) {
    for (const int phase : {3, 9, 14, 19}) {
        const Measured run(plantedStudy("--fault-every 20 --fault-phase " + std::to_string(phase)));
        EXPECT_EQ(run.findings.verdict, Verdict::Differs);
        EXPECT_THAT(run.arm().causes, IsSubsetOf({"repeat"})) << run.story();
    }
}

TEST(Time, IsTheCauseOfOneLastingChange) {
    for (const std::string protocol : {"", " --openai-only"}) {
        const Measured run(plantedStudy("--change-after 50" + protocol));
        EXPECT_THAT(run.arm().causes, ElementsAre("time")) << run.story();
        EXPECT_THAT(verdictOf(run.text), Not(HasSubstr("replicas")));
    }
}

TEST(Time, IsNamedForAClockInTheTemplate) {
    for (const char* tick : {"50", "400"}) {
        const Measured run(plantedStudy(std::string("--template-clock ") + tick));
        EXPECT_THAT(run.arm().causes, IsSubsetOf({"time"})) << run.story();
        EXPECT_EQ(std::ranges::count(run.arm().causes, "time") + std::ranges::count(run.arm().suspects, "time"), 1);
    }
}

TEST(Time, DoesNotHideATrueCause) {
    Study study = plantedStudy("", {"width"});
    study.arms = labStudy("--change-after 30").arms;
    EXPECT_THAT(Measured(study).arm().causes, ElementsAre("time", "width"));
}

class Replicas : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Lab, Replicas, testing::Values("round-robin", "random", "least-busy"));

TEST_P(Replicas, ThatNameThemselvesAreTheCause) {
    const Measured run(plantedStudy("--seed 1 --replicas 2 --name-replicas --balance " + GetParam()));
    EXPECT_THAT(run.arm().causes, ElementsAre("backend")) << run.story();
    EXPECT_THAT(verdictOf(run.text), HasSubstr("system_fingerprint"));
}

TEST_P(Replicas, ThatCannotBeToldApartAreASuspect) {
    const Measured run(plantedStudy("--seed 1 --replicas 2 --balance " + GetParam()));
    EXPECT_THAT(run.arm().causes, IsEmpty()) << run.story();
    EXPECT_THAT(run.arm().suspects, Contains("backend"));
}

} // namespace
} // namespace neartie::test
