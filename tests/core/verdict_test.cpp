#include "base/text.h"
#include "bundle/issue_document.h"
#include "report/markdown.h"
#include "report/terminal.h"
#include "store/recording_file.h"
#include "support/measure.h"
#include "support/paths.h"

#include <gmock/gmock.h>

#include <array>
#include <atomic>

namespace neartie::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

void expectInOrder(const std::string& text, std::initializer_list<const char*> parts) {
    std::size_t at = 0;
    for (const char* part : parts)
        ASSERT_NE(at = text.find(part, at), std::string::npos) << part << " in " << text;
}

std::string issueOf(const Path& path) {
    const RecordingFile file(path);
    const Recording recording = file.load();
    const Findings findings = analyse(recording);
    return toIssue(
        issueDocumentOf(file, recording, findings, textOf(recording, findings), casesToShow(recording, findings)), {});
}

void expectShortFirstScreens(const Measured& run) {
    const Document document = documentOf(run.recording, run.findings, run.text);
    for (const std::size_t columns : {40, 80, 120}) {
        const std::string printed = toTerminal(document, {.columns = columns, .brief = true});
        expectInOrder(printed, {"Verdict: differs", "Cause", "How often", "Smallest case", "Operator", "Cure", "Next"});
        EXPECT_LE(std::ranges::count(printed, '\n'), MostBriefLines) << printed;
    }
    EXPECT_LT(characterCount(run.text.headline), 110U) << run.text.headline;
    EXPECT_THAT(run.text.headline, Not(HasSubstr(". ")));
    const std::string issue = issueOf(run.file);
    expectInOrder(issue.substr(0, issue.find("<details>")),
                  {"Cause", "How often", "Operator", "Cure", "Version", "Model", "Machine", "Prompt", "--port 8080",
                   "python3 reproduce.py"});
}

TEST(VerdictLines, OfOneArmAreShortAndSayWhatWasNotTried) {
    const Measured run(quickStudy(launching("neartie-lab", "--slots 4 --hold 4")));
    expectShortFirstScreens(run);
    EXPECT_THAT(run.text.smallestCase, StartsWith("Not searched for."));
    EXPECT_THAT(run.text.operatorLine, StartsWith("Cannot be traced, because"));
    // The engine's usual switch was not tried, so it is advice and no cure.
    EXPECT_THAT(run.text.cure, Not(HasSubstr("--batch-invariant")));
    EXPECT_THAT(run.text.next, HasSubstr("`--batch-invariant`, which is untried"));
}

TEST(VerdictLines, OfTwelveArmsAreAsShort) {
    Study study = quickStudy(launching("neartie-lab", "--slots 4"));
    study.rounds = 1;
    for (int arm = 1; arm < 12; ++arm)
        study.arms.push_back(
            launching("neartie-lab", "--bf16-logits --slots " + std::to_string(arm), "slots " + std::to_string(arm)));
    expectShortFirstScreens(Measured(study));
}

TEST(VerdictLines, RuleNothingOutFromAFewAnswers) {
    for (const int rounds : {1, 8}) {
        const Measured run = measureFake({}, [&](Study& study) {
            study.rounds = rounds;
            study.widths = {2};
        });
        EXPECT_EQ(run.probe("repeat").status == FactorStatus::RuledOut, rounds == 8) << run.story();
    }
}

TEST(VerdictLines, DoNotRuleOutASuspect) {
    std::atomic_bool struck = false;
    const auto strikeOnce = [&](const FakeRequest& request, FakeReply& reply) {
        if (request.concurrent > 1 && !struck.exchange(true))
            reply.drift(-1e-3);
    };
    const Measured run = measureFake({.behave = strikeOnce}, [](Study& study) { study.rounds = 5; });
    EXPECT_THAT(run.arm().suspects, testing::Contains("repeat"));
    EXPECT_EQ(run.probe("repeat").status, FactorStatus::Unknown);
    EXPECT_THAT(triedTable(run.recording, run.findings, run.text).texts().at(1),
                testing::ElementsAre("Same request, alone", "none seen"));
}

/// The line of the cure, had the rounds of the second arm each taken so many milliseconds, in turn. The control's take
/// 90, 100, 100 and 110. The times are set because measured ones come apart by chance in 1 run of 35.
std::string cureWithTimes(Recording recording, const std::array<int, 4>& ofCure) {
    const std::array<std::array<int, 4>, 2> milliseconds{{{90, 100, 100, 110}, ofCure}};
    for (const Round& round : recording.rounds) {
        const int took = milliseconds.at(recording.starts[round.start].arm).at(round.repetition);
        for (const AnswerId id : round.answers) {
            Timing& timing = recording.answers[id].timing;
            timing.ended = timing.released + std::int64_t{1000} * took;
        }
    }
    return textOf(recording, analyse(recording)).cure;
}

TEST(VerdictLines, GiveASpeedOnlyIfItIsMoreThanNoise) {
    Study study = quickStudy(launching("neartie-lab", "--step-ms 3"));
    study.request.maxTokens = 8;
    study.rounds = 4;
    study.arms.push_back(launching("neartie-lab", "--step-ms 3 --batch-invariant", "invariant"));
    Measured run(study);
    EXPECT_THAT(cureWithTimes(run.recording, {190, 200, 200, 210}), HasSubstr("at 50% of the speed at width 4"));
    EXPECT_THAT(cureWithTimes(run.recording, {45, 50, 50, 55}), HasSubstr("at 200% of the speed at width 4"));

    const auto hasCureWithoutSpeed = testing::AllOf(HasSubstr("to fix batch width"), Not(HasSubstr("speed")));
    EXPECT_THAT(cureWithTimes(run.recording, {105, 200, 200, 210}), hasCureWithoutSpeed) << "the ranges overlap";
    for (Round& round : run.recording.rounds)
        round.finished = round.finished && round.repetition == 0;
    EXPECT_THAT(cureWithTimes(run.recording, {200, 200, 200, 200}),
                testing::AllOf(HasSubstr("to fix batch width"), Not(HasSubstr("at width 4"))))
        << "one round each";
}

TEST(IssueText, SaysWhereLlamaCppDocumentsTheBehaviourAndTheLabDoesNot) {
    EXPECT_THAT(issueOf(fixture("format-1/llama-server.neartie")), HasSubstr("https://github.com/ggml-org/llama.cpp"));
    EXPECT_THAT(issueOf(fixture("format-1/width.neartie")), Not(HasSubstr("documents that")));
}

} // namespace
} // namespace neartie::test
