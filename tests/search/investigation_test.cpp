#include "search/investigate.h"
#include "support/measure.h"
#include "support/simulated_testbed.h"
#include "support/simulation.h"
#include "wording/cure_text.h"
#include "wording/investigation_text.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Limits SmallLimits{.width = 12, .promptTokens = 600, .answerTokens = 80, .requests = 60, .idleSeconds = 0.1};

Measured investigateLab(const std::string& flags, const Limits& limits = SmallLimits,
                        std::vector<std::string> switches = {}, bool ablate = true) {
    Study study = defaultStudyOfLab("--step-ms 1 " + flags);
    study.prompts.resize(1);
    study.request.maxTokens = 24;
    RunOptions options = investigating(limits, std::move(switches));
    options.investigation.value().ablate = ablate;
    return Measured(study, options);
}

/// Ablation would find the flag that plants the fault, and taking that away cures it.
Measured investigateKeepingFlags(const std::string& flags, std::vector<std::string> switches = {}) {
    return investigateLab(flags, SmallLimits, std::move(switches), false);
}

const Investigation& foundBy(const Measured& run) {
    return run.findings.investigation.value();
}

const Trial& cureOf(const Measured& run) {
    return run.findings.cure.value();
}

TEST(Investigation, NamesTwoCausesShrinksEachAndCombinesTheirCures) {
    const Measured run = investigateKeepingFlags("--cache-f16");
    EXPECT_THAT(run.arm().causes, ElementsAre("width", "cache"));
    ASSERT_EQ(foundBy(run).cases.size(), 2U);
    const MinimalCase& width = foundBy(run).cases.front();
    EXPECT_EQ(width.shape.width, 2);
    EXPECT_LE(width.maxTokens, 12);
    EXPECT_GE(width.reproduced.count, 3U);
    EXPECT_FALSE(width.width || width.prompt || width.fromPosition);
    EXPECT_THAT(run.recording.study.arms[cureOf(run).arm].switches,
                ElementsAre("--batch-invariant", "--no-cache-prompt"));
    EXPECT_TRUE(cureOf(run).confirmed);
    EXPECT_FALSE(cureOf(run).serialises);
    EXPECT_EQ(cureOf(run).keepsCache, Witness::Refuted);
    EXPECT_THAT(run.text.cure,
                HasSubstr("`--batch-invariant --no-cache-prompt` fixes batch width and the prefix cache."));
    // The cure is a trial, and does not turn the verdict on the server as it is.
    EXPECT_EQ(run.findings.verdict, Verdict::Differs);
}

TEST(Investigation, SaysWhatAPartialCureLeaves) {
    const Measured run = investigateKeepingFlags("--slow-first-request");
    EXPECT_THAT(cureOf(run).cures, testing::Contains("width"));
    EXPECT_THAT(cureOf(run).remaining, testing::Contains("warm-up"));
    EXPECT_THAT(run.text.cure, HasSubstr("Being the first request still changes answers."));
    EXPECT_THAT(run.text.next, HasSubstr("Keep `--batch-invariant"));
}

TEST(Investigation, AdvisesSearchingOnWhileTheEngineHasASwitchAgainstWhatACureLeaves) {
    Study study = defaultStudyOfLab("--step-ms 1 --cache-f16");
    study.prompts.resize(1);
    RunOptions options = investigating({.width = 2, .promptTokens = 0, .answerTokens = 12}, {"--no-cache-prompt"});
    options.investigation->remedies = EngineRemedies::Skip;
    const Measured run(study, options);
    ASSERT_TRUE(cureOf(run).confirmed);
    EXPECT_EQ(run.findings.advice.action, Advice::Action::SearchOn);
}

TEST(Investigation, FindsACauseThatOnlyALateArrivalMeets) {
    EXPECT_THAT(investigateLab("--fault-from-lag 3").arm().causes, ElementsAre("width"));
}

TEST(Investigation, FindsACauseThatNeedsALongLag) {
    EXPECT_EQ(investigateLab("--fault-from-lag 11").findings.verdict, Verdict::Differs);
}

TEST(Investigation, DoesNotBlameWidthForNoiseThatOnlyLongAnswersMeet) {
    const FakeServer server({.behave =
                                 [](const FakeRequest& request, FakeReply& reply) {
                                     if (reply.tokens.size() > 60 && request.serial % 3 != 0)
                                         reply.forkAt(60);
                                 },
                             .stepMs = 1});
    for (const int width : {12, 1}) {
        Limits limits = SmallLimits;
        limits.width = width;
        const Measured run(checkStudy(server.url()), investigating(limits));
        EXPECT_EQ(run.findings.verdict, Verdict::Differs) << width;
        EXPECT_THAT(run.arm().causes, testing::Each("repeat")) << run.story();
    }
}

TEST(Investigation, DoesNotConfirmASwitchThatOnlyMovesTheFaultToALargerSize) {
    const Measured run = investigateLab("", SmallLimits, {"--fault-from-position 50", "--fault-from-width 7"});
    for (const Trial& trial : foundBy(run).trials)
        EXPECT_EQ(trial.confirmed, run.recording.study.arms[trial.arm].name == "--batch-invariant")
            << run.recording.study.arms[trial.arm].name;
    EXPECT_THAT(describeEvidence(run.findings, run.text, cureOf(run)), HasSubstr("batches of up to 12"));
}

TEST(LongInvestigation, PlacesThresholdsOfWidthPromptAndPosition) {
    const Measured run = investigateLab("--fault-from-width 9 --fault-from-prompt 400 --fault-from-position 50");
    ASSERT_EQ(foundBy(run).cases.size(), 1U) << run.story();
    const MinimalCase& found = foundBy(run).cases.front();
    EXPECT_EQ(found.width.value().from, 9);
    EXPECT_GE(found.prompt.value().from, 400);
    EXPECT_LE(found.prompt.value().from, 440);
    EXPECT_LT(found.prompt.value().notAt, 400);
    EXPECT_EQ(found.fromPosition, 50U);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("from width 9"));
}

TEST(Investigation, TakesACleanServerToEveryLimit) {
    const Measured run = investigateLab("--batch-invariant");
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen) << run.story();
    EXPECT_EQ(run.arm().covered.width, SmallLimits.width);
    EXPECT_GE(run.arm().covered.promptTokens, SmallLimits.promptTokens);
    EXPECT_EQ(run.arm().covered.answerTokens, SmallLimits.answerTokens);
    EXPECT_GE(run.arm().covered.starts, 2U);
    EXPECT_TRUE(foundBy(run).paused);
    EXPECT_THAT(describeLimits(run.recording.study, run.findings), IsEmpty());
    EXPECT_THAT(foundBy(run).trials, IsEmpty());
}

TEST(Investigation, NamesTheLimitsThatAPassDidNotReach) {
    const Measured run = investigateLab("--batch-invariant --slots 4");
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("did not reach width 12"));
}

TEST(Investigation, FindsAFaultInOneRequestOfSeventyAndDoesNotBlameWidth) {
    Limits limits = SmallLimits;
    limits.requests = Limits().requests;
    const Measured run = investigateLab("--batch-invariant --fault-every 70", limits);
    EXPECT_EQ(run.findings.verdict, Verdict::Differs);
    EXPECT_THAT(run.arm().causes, testing::Each("repeat"));
}

TEST(Investigation, DoesNotCountATrialThatFailedAsNoCure) {
    const Measured run = investigateKeepingFlags("--batch-invariant --stale-slot", {"--no-such-flag"});
    ASSERT_EQ(foundBy(run).trials.size(), 1U);
    EXPECT_EQ(outcomeOf(foundBy(run).trials.front()), "no result");
    EXPECT_THAT(run.text.cure, HasSubstr("of switches gave no result"));
    EXPECT_TRUE(run.findings.complete);
}

TEST(Investigation, DoesNotTakeASwitchThatHidesLogprobsForACure) {
    const Measured run = investigateLab("", SmallLimits, {"--coarse-logprobs"});
    EXPECT_THAT(foundBy(run).trials.front().cures, IsEmpty());
    EXPECT_THAT(run.recording.study.arms[cureOf(run).arm].switches, ElementsAre("--batch-invariant"));
}

TEST(Investigation, FindsForksOnAServerWithoutLogprobs) {
    const FakeServer server({.behave =
                                 [](const FakeRequest& request, FakeReply& reply) {
                                     reply.logprobs = false;
                                     if (request.concurrent > 1 && reply.tokens.size() > 30)
                                         reply.forkAt(30);
                                 },
                             .llama = false,
                             .stepMs = 1});
    const Measured run(checkStudy(server.url()), investigating(SmallLimits));
    EXPECT_THAT(run.arm().causes, ElementsAre("width")) << run.story();
    EXPECT_GT(foundBy(run).text.value().answers.count, 0U);
}

TEST(Investigation, KeepsToItsTokensOnAUrlAndSaysWhatItCouldNotTry) {
    const FakeServer server({.stepMs = 1});
    Limits limits = SmallLimits;
    limits.requests = 10'000;
    limits.generatedTokens = 4000;
    const Measured run(checkStudy(server.url()), investigating(limits));
    EXPECT_LE(run.tokensOfAllArms(), limits.generatedTokens);
    EXPECT_GT(run.tokensOfAllArms(), limits.generatedTokens / 2);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("so it tried no restart"));
    EXPECT_THAT(verdictOf(run.text), HasSubstr("10,000 compared answers"));
}

TEST(Investigation, IsNoPassIfTheTokensRunOutBeforeEveryProbeWasTried) {
    const FakeServer server({.stepMs = 1});
    Limits limits = SmallLimits;
    limits.generatedTokens = 150;
    EXPECT_EQ(Measured(checkStudy(server.url()), investigating(limits)).findings.verdict, Verdict::Inconclusive);
}

TEST(SimulatedInvestigation, TriesAWidthAgainWhereItsCopiesMissedEachOther) {
    const Study study{.prompts = {{.text = "a"}}, .arms = {{.url = "localhost:1"}}, .investigation = SmallLimits};
    int answersAtWidthTwo = 0;
    SimulatedTestbed testbed(study, 1, [&](std::size_t, int width) -> SimulatedReply {
        const bool overlaps = width > 2 || (width == 2 && ++answersAtWidthTwo > 4);
        return {.state = overlaps ? 1U : 0U, .overlaps = overlaps};
    });
    RunObserver nobody;
    investigate(testbed, {SmallLimits}, DefaultBudgetSeconds, nobody);
    EXPECT_EQ(analyse(testbed.snapshot()).investigation.value().cases.at(0).shape.width, 2);
}

TEST(LongSimulatedInvestigation, MakesNoFalseClaimOfNoiseAndFindsATrueCause) {
    EXPECT_LE(simulateRuns(SimulatedServer::RareFault, 8, 14, SimulatedMethod::Investigation).anyFalseClaim, 1);
    const SimulationResult width = simulateRuns(SimulatedServer::WidthFault, 4, 14, SimulatedMethod::Investigation);
    EXPECT_EQ(width.rightCause, 4);
    EXPECT_EQ(width.falseCure, 0);
}

} // namespace
} // namespace neartie::test
