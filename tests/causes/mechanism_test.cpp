// Each mechanism of the lab is planted, and the findings must name it and nothing else.
#include "causes/lab_study.h"

#include "base/text.h"
#include "support/program.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Planted {
    std::string flags;
    std::vector<std::string> causes;
};

void PrintTo(const Planted& planted, std::ostream* out) {
    *out << planted.flags;
}

class Mechanism : public testing::TestWithParam<Planted> {};

INSTANTIATE_TEST_SUITE_P(
    Lab, Mechanism,
    testing::Values(Planted{"", {"width"}},
                    // On a busy machine, copies that are not held begin steps apart, and then differ in length too.
                    Planted{"--batch-invariant --attention-split --hold 4 --hold-ms 60", {"neighbours"}},
                    Planted{"--batch-invariant --cache-f16", {"cache"}},
                    Planted{"--batch-invariant --autotune", {"restart"}},
                    Planted{"--batch-invariant --slow-first-request", {"warm-up"}},
                    Planted{"--batch-invariant --stale-slot", {"history"}}, Planted{"--cache-f16", {"width", "cache"}},
                    Planted{"--attention-split --hold 4 --hold-ms 60", {"width", "neighbours"}},
                    Planted{"--stale-slot", {"width", "history"}},
                    Planted{"--batch-invariant --stale-slot --cache-f16", {"cache", "history"}},
                    Planted{"--batch-invariant --autotune --slow-first-request", {"warm-up", "restart"}}));

TEST_P(Mechanism, IsNamedAndNoOther) {
    Study study = labStudy(GetParam().flags);
    // The clock picks each start's kernel, and of four starts, too many pick the same now and then.
    if (contains(GetParam().flags, "--autotune"))
        study.starts = 6;
    const Measured run(study);
    EXPECT_EQ(run.findings.verdict, Verdict::Differs);
    EXPECT_EQ(run.arm().causes, GetParam().causes) << run.story();
    EXPECT_EQ(run.arm().forks.kinds.contains(ForkKind::Suspicious), contains(GetParam().flags, "--stale-slot"));
}

TEST(Lab, WithNothingPlantedHasNoCauseAndEveryFactorIsRuledOut) {
    Study study = labStudy("--batch-invariant");
    // Five witnessed rounds rule a factor out. The others are spare, since a busy machine can hide an overlap.
    study.rounds = 8;
    study.starts = 6;
    const Measured run(study);
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen) << run.story();
    EXPECT_THAT(run.arm().suspects, IsEmpty());
    EXPECT_EQ(run.arm().probes.size(), 6U);
    for (const ProbeFindings& probe : run.arm().probes)
        EXPECT_EQ(probe.status, FactorStatus::RuledOut) << probe.name;
    EXPECT_THAT(run.text.notes, Contains(HasSubstr("results of the lab")));
    EXPECT_FALSE(run.arm().forks.gridStep);
}

TEST(Lab, Bf16LogitsAreNoCauseButTheirGridIsReported) {
    const Measured run(labStudy("--batch-invariant --bf16-logits"));
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen);
    EXPECT_THAT(run.armText().forks, HasSubstr("grid of 1/"));
}

TEST(Lab, AProfileThatIsRewrittenMovesRestartsUnlessItIsFresh) {
    const TemporaryFolder folder;
    writeFile(folder / "profile", "");
    Study study = labStudy("--batch-invariant --profile profile");
    study.folder = folder.path();
    EXPECT_THAT(Measured(study).arm().causes, ElementsAre("restart"));
    study.arms[0].command.back() = "{fresh}/profile";
    study.arms[0].fresh = {"profile"};
    EXPECT_EQ(Measured(study).findings.verdict, Verdict::NoDifferenceSeen);
}

TEST(LongLab, NoiseAloneRarelyNamesAnotherCause) {
    int others = 0;
    for (int attempt = 0; attempt < 20; ++attempt) {
        Study study = labStudy("--batch-invariant --timed-share");
        study.request.maxTokens = 8;
        const Measured run(study);
        EXPECT_THAT(run.arm().causes, Contains("repeat"));
        others += run.arm().causes.size() > 1 ? 1 : 0;
    }
    EXPECT_LE(others, 3);
}

TEST(Lab, ALargeFactorIsFoundAboveTheNoise) {
    const Measured run(labStudy("--batch-invariant --timed-share --seed 1 --stale-slot"), {.seed = 1});
    EXPECT_THAT(run.arm().causes, ElementsAre("repeat", "history")) << run.story();
    EXPECT_LE(run.probe("history").p, 0.05);
}

TEST(Lab, UnderLoadGivesSeveralTextsUnlessBatchInvariant) {
    Study study = labStudy("");
    study.arms.push_back(labStudy("--batch-invariant").arms[0]);
    study.arms[1].name = "invariant";
    study.probes = {"load", "pinned", "forced"};
    study.starts = 1;
    study.request.maxTokens = 48;
    study.load = LoadSettings{.answers = 200};
    const Measured run(study);
    EXPECT_EQ(run.cell("load", 32, 0).answers.size(), 200U);
    EXPECT_GT(run.cell("load", 32, 0).texts, 2U);
    EXPECT_EQ(run.cell("load", 32, 1).states, 1U);
    EXPECT_THAT(run.arm(0).causes, IsEmpty());
    EXPECT_EQ(run.cell("pinned", 4, 0).answers.size(), 16U);
    EXPECT_THAT(run.summary("pinned", 0), HasSubstr("arithmetic"));
    EXPECT_EQ(run.arm(0).forced()->driftAlone, 0.0);
    EXPECT_EQ(run.cell("forced", 4, 0).positionsCompared, 4U * 48);
    EXPECT_GT(run.cell("forced", 4, 0).maxDrift, 0.0);
    EXPECT_EQ(run.arm(1).verdict, Verdict::NoDifferenceSeen) << run.story(1);
}

TEST(Lab, ASeedRepeatsAndAnotherDiffers) {
    Study study = labStudy("--batch-invariant");
    study.request.temperature = 1.5;
    study.request.seed = 11;
    const Measured run(study);
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen);
    EXPECT_THAT(run.armText().notes, Contains(HasSubstr("another seed differs")));
}

TEST(Lab, ThePreflightFindsAPenalty) {
    Study study = labStudy("--batch-invariant --repeat-penalty 3");
    study.probes = {"repeat"};
    study.request.maxTokens = 48;
    EXPECT_THAT(Measured(study).armText().notes, Contains(HasSubstr("defaults include a penalty")));
    study.request.extra = R"({"repeat_penalty":3})";
    EXPECT_THAT(verdictOf(Measured(study).text), HasSubstr("still active"));
}

TEST(Lab, ThePreflightFindsAnotherTemplateAndAPromptThatIsTooLong) {
    Study study = labStudy("--batch-invariant");
    study.probes = {"repeat"};
    study.starts = 1;
    study.arms.push_back(study.arms[0]);
    study.arms[1].name = "raw";
    study.arms[1].request.chat = false;
    study.prompts.push_back({.text = std::string(100'000, '#')});
    const Measured run(study);
    EXPECT_THAT(run.comparisonSummary(0), HasSubstr("template or tokenise"));
    EXPECT_THAT(run.armText().alerts, Contains(HasSubstr("do not fit the context")));
}

TEST(Lab, TheDemoReachesAForkInAnyFolder) {
    const TemporaryFolder folder;
    const auto result = neartie(folder.path(), "demo");
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_THAT(result.out, HasSubstr("The fork is judged near-tie"));
}

} // namespace
} // namespace neartie::test
