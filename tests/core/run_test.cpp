#include "base/error.h"
#include "store/recording_file.h"
#include "support/measure.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

TEST(Witness, OverlapIsShownByInterleavedTokensOrTheServersTimings) {
    for (const bool stream : {true, false}) {
        const Measured run = measureFake({.stepMs = 8}, [&](Study& study) {
            study.request.stream = stream;
            study.rounds = 3;
        });
        EXPECT_EQ(run.probe("width").condition.witness, Witness::Shown);
        EXPECT_EQ(run.cell("width", 4).widthReached, 4);
        EXPECT_EQ(run.probe("width").status, FactorStatus::RuledOut);
    }
}

TEST(Witness, AServerThatTakesTurnsDoesNotRuleOutWidth) {
    const Measured run = measureFake({.serial = true});
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.probe("width").condition.witness, Witness::Refuted);
    EXPECT_EQ(run.probe("width").status, FactorStatus::Unknown);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("were served one at a time"));
}

TEST(Witness, WithoutStreamsOrTimingsOverlapIsUnknown) {
    const Measured run = measureFake({.llama = false}, [](Study& study) { study.request.stream = false; });
    EXPECT_EQ(run.probe("width").condition.witness, Witness::Unknown);
    EXPECT_FALSE(run.cell("width", 4).widthReached);
    EXPECT_THAT(verdictOf(run.text), AllOf(HasSubstr("not shown to overlap"), HasSubstr("Other traffic not excluded")));
}

TEST(Width, LateCopiesArriveWhileTheFirstDecodes) {
    const Measured run = measureFake({.stepMs = 15});
    for (const Round& round : run.recording.rounds) {
        if (round.step != step::Staggered)
            continue;
        std::map<int, Timing> copies;
        for (const AnswerId id : round.answers)
            copies[run.recording.answers[id].copy] = run.recording.answers[id].timing;
        EXPECT_GT(copies[3].released, copies[0].released + 15'000);
        EXPECT_LT(copies[1].released, copies[0].ended);
    }
    EXPECT_EQ(std::ranges::count(run.recording.rounds, step::Staggered, &Round::step), 2);
}

TEST(Repeat, OneFirstAnswerThatDiffersMakesWarmUpASuspectAndTheCacheTooUnlessReadsAreCold) {
    const auto behave = [](const FakeRequest& request, FakeReply& reply) {
        reply.drift(request.serial == 0 ? -1e-3 : 0);
    };
    const Measured cold = measureFake({.behave = behave});
    EXPECT_EQ(cold.findings.verdict, Verdict::Differs);
    EXPECT_THAT(cold.arm().causes, IsEmpty());
    EXPECT_THAT(cold.arm().suspects, AllOf(Contains("warm-up"), testing::Not(Contains("cache"))));
    const Measured warm = measureFake({.behave = behave, .llama = false});
    EXPECT_EQ(warm.findings.verdict, Verdict::Differs);
    EXPECT_THAT(warm.arm().causes, IsEmpty());
    EXPECT_THAT(warm.arm().suspects, AllOf(Contains("warm-up"), Contains("cache")));
}

TEST(Run, AProbeNamedButNotMeasuredIsInconclusive) {
    const Measured run = measureFake({}, [](Study& study) { study.probes.emplace_back("restart"); });
    EXPECT_EQ(run.probe("restart").verdict, Verdict::NotMeasured);
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("Give the arm a `command`"));
}

TEST(Run, SendsNeutralColdRequestsToLlamaServer) {
    const FakeServer server;
    const Measured run(quickStudy(attachedTo(server)));
    EXPECT_EQ(server.requests().size(), run.recording.answers.size());
    EXPECT_THAT(server.requests().front(),
                AllOf(HasSubstr(R"("cache_prompt":false)"), HasSubstr(R"("repeat_penalty":1)"),
                      HasSubstr(R"("n_probs":5)"), HasSubstr(R"("temperature":0)")));
    EXPECT_EQ(RecordingFile(run.file).exchange(AnswerId{0}).request, server.requests().front());
}

TEST(Run, DropsAFieldThatTheServerRejectsAndSaysSo) {
    const auto behave = [](const FakeRequest& request, FakeReply& reply) {
        if (request.body.find("logprobs") != std::string::npos)
            reply = {.status = 422, .rawBody = R"({"detail":"Unexpected field: logprobs"})"};
    };
    const Measured run = measureFake({.behave = behave, .llama = false});
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.arm().evidence, Grade::Text);
    EXPECT_THAT(run.armText().notes, Contains(HasSubstr("rejected the field logprobs")));
    EXPECT_THAT(verdictOf(run.text), HasSubstr("Only the text"));
}

Study launchedStudy(const std::vector<std::string>& flagsOfArms) {
    Study study = quickStudy({});
    study.probes = {"repeat", "restart"};
    study.starts = 2;
    study.arms.clear();
    for (const std::string& flags : flagsOfArms)
        study.arms.push_back(launching("fake_engine", flags, "arm " + std::to_string(study.arms.size())));
    return study;
}

TEST(Restart, IsTheCauseWhereOnlyStartsDiffer) {
    const Measured run(launchedStudy({"--drift-by-start"}));
    EXPECT_THAT(run.arm().causes, ElementsAre("restart"));
    EXPECT_EQ(run.probe("repeat").verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.cell("restart", 1).states, 2U);
}

TEST(Arms, ThatEachRepeatAreComparedByBits) {
    const Measured run(launchedStudy({"", "", "--drift 1e-6", "--drift-by-start"}));
    ASSERT_EQ(run.findings.comparisons.size(), 3U);
    EXPECT_EQ(run.findings.comparisons[0].verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.findings.comparisons[1].verdict, Verdict::Differs);
    EXPECT_FALSE(run.findings.comparisons[1].p);
    EXPECT_EQ(run.findings.comparisons[2].verdict, Verdict::Inconclusive);
    EXPECT_EQ(run.arm(2).verdict, Verdict::NoDifferenceSeen);
    EXPECT_THAT(valueOf(run.recording.starts.front().facts, "Engine version"), "b0-fake");
}

TEST(Arms, OneThatLeavesASteadyControlInSomeStartsDoesNotMatchIt) {
    const TemporaryFolder folder;
    writeFile(folder / "starts", "");
    Study study = launchedStudy({"", "--fork-in-odd-starts " + (folder / "starts").string()});
    study.starts = 5;
    study.rounds = 1;
    study.probes = {"repeat"};
    study.request.maxTokens = 6;
    const Measured run(study);
    const ArmComparison& comparison = run.findings.comparisons.at(0);
    EXPECT_EQ(verdictAt(run.findings, Gate::MatchesControl), Verdict::Inconclusive);
    EXPECT_THAT(run.comparisonSummary(0), HasSubstr("3 of 5 starts"));
    EXPECT_GT(comparison.startsNeeded, 5);
    EXPECT_NE(comparison.effect.value().bound, 0.0);
}

TEST(Arms, TwoModelsAtOneAddressWithTheSameBitsDoNotMatch) {
    const FakeServer server({.llama = false});
    Study study = quickStudy(attachedTo(server, "a"));
    study.probes = {"repeat"};
    study.arms.push_back(attachedTo(server, "b"));
    study.arms[0].model = "base";
    study.arms[1].model = "tuned";
    const Measured run(study);
    EXPECT_EQ(run.findings.comparisons.at(0).verdict, Verdict::Inconclusive);
    EXPECT_THAT(run.comparisonSummary(0), HasSubstr("ignores the name"));
}

TEST(Sweep, WhoseAnswersAllFailedDoesNotSayThatNothingChanged) {
    const FakeServer server({.behave = [](const FakeRequest&, FakeReply& reply) { reply.status = 500; }});
    Study study = quickStudy(attachedTo(server));
    study.probes = {"repeat"};
    study.sweep = Sweep{.name = "max_tokens", .values = {"4", "8"}};
    const Measured run(study);
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_THAT(run.text.sweep, AllOf(HasSubstr("max_tokens"), testing::Not(HasSubstr("no change"))));
}

TEST(Run, AFailedAnswerIsNotCountedAsADifferingOne) {
    const auto behave = [](const FakeRequest& request, FakeReply& reply) {
        reply.status = request.serial == 2 ? 500 : 200;
    };
    const Measured run = measureFake({.behave = behave}, [](Study& study) { study.probes = {"repeat"}; });
    const Cell& cell = run.cell("repeat", 1);
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_EQ(run.arm().failed, 1U);
    EXPECT_EQ(cell.identicalToSolo.count, cell.identicalToSolo.of);
}

TEST(Run, CanPassOnceADeadServerIsMendedAndTheRunResumed) {
    std::optional<FakeServer> server(std::in_place);
    const Study study = quickStudy(attachedTo(*server));
    const int port = std::stoi(server->url().substr(server->url().rfind(':') + 1));
    struct KillMidway : RunObserver {
        explicit KillMidway(std::optional<FakeServer>& victim) : server(victim) {}
        void progressed(const Progress& progress) override {
            if (progress.stage.ends_with("at once, round 2"))
                server.reset();
        }
        std::optional<FakeServer>& server;
    } observer(server);
    const TemporaryFolder folder;
    neartie::Run(study, {.out = folder / "r"}).execute(observer, {});
    EXPECT_EQ(analyse(RecordingFile(folder / "r").load()).verdict, Verdict::Inconclusive);

    server.emplace(FakeOptions{.port = port});
    RunObserver nobody;
    neartie::Run(study, {.out = folder / "r", .resume = true}).execute(nobody, {});
    const Recording resumed = RecordingFile(folder / "r").load();
    const Findings findings = analyse(resumed);
    EXPECT_EQ(findings.verdict, Verdict::NoDifferenceSeen) << verdictOf(textOf(resumed, findings));
}

TEST(Run, KeepsFinishedAnswersWhenTheServerDies) {
    const Measured run(launchedStudy({"", "--die-at 2"}));
    EXPECT_FALSE(run.findings.complete);
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_EQ(run.arm(0).verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.arm(1).answers - run.arm(1).failed, 2U);
    EXPECT_THAT(run.armText(1).errors, ElementsAre(AllOf(HasSubstr("status 7"), HasSubstr("out of memory"))));
}

TEST(Run, AServerThatNeverGetsReadyIsAnErrorWithItsLog) {
    Study study = launchedStudy({"--never-ready"});
    study.arms[0].readyTimeoutSeconds = 1;
    EXPECT_THAT(Measured(study).armText().errors,
                ElementsAre(AllOf(HasSubstr("not ready"), HasSubstr("fake engine:"))));
}

TEST(Run, NeverTakesAnotherProcessOnThePortForTheArm) {
    const FakeServer stranger;
    Study study = launchedStudy({"--never-ready"});
    study.arms[0].url = stranger.url();
    EXPECT_THAT(Measured(study).armText().errors, ElementsAre(HasSubstr("taken")));
    EXPECT_THAT(stranger.requests(), IsEmpty());
}

TEST(Run, AKeyInTheCommandReachesNeitherTheRecordingNorItsLog) {
    const Measured run(launchedStudy({"--api-key hunter2hunter2"}));
    EXPECT_THAT(RecordingFile(run.file).log(StartId{0}), HasSubstr("--api-key MASKED"));
    EXPECT_THAT(readFile(run.file), Not(HasSubstr("hunter2")));
}

TEST(Run, AServerThatChangedWhileTheRunWasStoppedDiffers) {
    std::stop_source source;
    const FakeServer server({.behave = [&](const FakeRequest& request, FakeReply& reply) {
        if (request.serial == 3)
            source.request_stop();
        reply.drift(request.serial > 3 ? -1e-3 : 0);
    }});
    const TemporaryFolder folder;
    RunObserver nobody;
    for (const std::stop_token& stop : {source.get_token(), std::stop_token()})
        neartie::Run(quickStudy(attachedTo(server)), {.out = folder / "r", .resume = true}).execute(nobody, stop);
    const Findings findings = analyse(RecordingFile(folder / "r").load());
    EXPECT_EQ(findings.verdict, Verdict::Differs);
    EXPECT_THAT(findings.arms[0].causes, IsEmpty());
}

TEST(Restart, IsOnlyASuspectWhereTheServerWasChangedBeforeResuming) {
    const TemporaryFolder folder;
    Study study = quickStudy({.name = "a", .command = {"sh", (folder / "serve").string(), "{port}"}});
    study.probes = {"repeat"};
    RunObserver nobody;
    for (const int starts : {2, 3}) {
        writeFile(folder / "serve",
                  "exec " + (programFolder() / "fake_engine").string() + " --port $1 --drift 0.00" +
                      std::to_string(starts),
                  Overwrite::Yes);
        study.starts = starts;
        neartie::Run(study, {.out = folder / "r", .resume = true}).execute(nobody, {});
    }
    const Recording recording = RecordingFile(folder / "r").load();
    const Findings findings = analyse(recording);
    EXPECT_THAT(findings.arms[0].causes, IsEmpty());
    EXPECT_THAT(findings.arms[0].suspects, testing::ElementsAre("restart"));
    EXPECT_THAT(verdictOf(textOf(recording, findings)), HasSubstr("\"SHA-256 of serve\" changed"));
}

TEST(Arms, WithOtherLimitsMatchOnlyIfNeitherEndsBeforeTheShorterLimit) {
    for (const bool endsEarly : {false, true}) {
        const FakeServer control;
        const FakeServer longer({.behave = [&](const FakeRequest&, FakeReply& reply) {
            if (endsEarly) {
                reply.tokens.resize(3);
                reply.finish = "stop";
            }
        }});
        Study study = quickStudy(attachedTo(control));
        study.probes = {"repeat"};
        study.arms.push_back(attachedTo(longer, "longer"));
        study.arms[1].request.maxTokens = 30;
        EXPECT_EQ(Measured(study).findings.verdict, endsEarly ? Verdict::Differs : Verdict::NoDifferenceSeen);
    }
}

TEST(Run, AStoppedRunIsNeverAPassAndResumesWithoutMeasuringTwice) {
    struct StopMidway : RunObserver {
        void progressed(const Progress& progress) override {
            if (progress.stage.ends_with("at once, round 2"))
                source.request_stop();
        }
        std::stop_source source;
    } observer;
    const FakeServer server;
    const TemporaryFolder folder;
    const Study study = quickStudy(attachedTo(server));
    neartie::Run(study, {.out = folder / "r"}).execute(observer, observer.source.get_token());
    const Findings stopped = analyse(RecordingFile(folder / "r").load());
    EXPECT_EQ(stopped.verdict, Verdict::Inconclusive);
    EXPECT_EQ(stopped.arms[0].failed, 0U);

    EXPECT_THROW(neartie::Run(study, {.out = folder / "r"}), Error);
    Study other = study;
    other.prompts[0].text = "Another";
    EXPECT_THROW(neartie::Run(other, {.out = folder / "r", .resume = true}), Error);

    RunObserver nobody;
    neartie::Run(study, {.out = folder / "r", .resume = true}).execute(nobody, {});
    const Recording resumed = RecordingFile(folder / "r").load();
    EXPECT_EQ(analyse(resumed).verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(std::ranges::count(resumed.rounds, step::Staggered, &Round::step), 2);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

} // namespace
} // namespace neartie::test
