#include "ui/window_fixture.h"

#include "base/text.h"
#include "support/paths.h"
#include "views/state_grid.h"

#include <QApplication>
#include <QTabWidget>
#include <QTableView>
#include <QTextEdit>
#include <gmock/gmock.h>

#include <QLabel>
#include <QPushButton>
#include <algorithm>
#include <csignal>
#include <map>

namespace neartie::test {
namespace {

constexpr const char* LabStudy = R"(name = "lab"
probes = ["repeat", "width"]
starts = 1
rounds = 2
widths = [1, 4]
prompts = ["Tell me about the lighthouse keeper"]
[request]
max_tokens = 16
[[arm]]
name = "lab"
command = "neartie-lab --port {port} --step-ms 8"
)";

} // namespace

/// The window, once a study of the lab has run.
class LabWindow : public Window {
protected:
    void run(const std::string& toml) {
        ASSERT_NO_FATAL_FAILURE(openStudy(toml));
        click("run");
        ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    }
    /// Asks for a cure of a server that hangs at its second start. Gives that start's process id.
    int investigateAServerThatHangs() {
        run(replaceAll(LabStudy, "neartie-lab --port {port} --step-ms 8",
                       "sh -c 'mkdir started && exec " + (programFolder() / "neartie-lab").string() +
                           " --port {port} --step-ms 8; echo $$ > pid.part; mv pid.part pid; exec sleep 600'"));
        click("findCure");
        EXPECT_TRUE(eventually([&] { return std::filesystem::exists(folder / "pid"); })) << textOf("notice");
        return std::stoi(readFile(folder / "pid"));
    }
    const Findings& findings() const { return selection().results()->findings; }
};

TEST_F(LabWindow, RunsTheDemoAndSaysThatItIsTheLab) {
    click("demo");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_THAT(findings().arms.at(0).causes, testing::ElementsAre("width"));
    EXPECT_THAT(textOf("Cure"), testing::HasSubstr("--batch-invariant"));
    EXPECT_THAT(textOf("Note"), testing::HasSubstr("results of the lab"));
    EXPECT_EQ(window->size(), QSize(1280, 720));
}

TEST_F(LabWindow, AddsAnArmToAnOpenedRecordingWithoutMeasuringTheOthersAgain) {
    ASSERT_NO_FATAL_FAILURE(run(LabStudy));
    const std::size_t answers = findings().arms.at(0).answers;
    const Path copy = folder / "foreign.neartie";
    std::filesystem::copy_file(selection().results()->path, copy);
    openFile(copy);
    ASSERT_TRUE(eventually([&] { return selection().results()->path == copy; }));

    click("addSuggestedArm");
    ASSERT_TRUE(reaches(Page::Setup));
    EXPECT_TRUE(all<QTextEdit>("command").at(1)->toPlainText().endsWith("--batch-invariant"));
    EXPECT_TRUE(eventually([&] { return textOf("outline").find("requests in 2 starts") != std::string::npos; }));

    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_EQ(selection().results()->path, copy);
    EXPECT_EQ(selection().results()->recording.starts.size(), 2U);
    EXPECT_EQ(findings().arms.at(0).answers, answers);
    EXPECT_GT(findings().arms.at(1).answers, 0U);

    // Other rounds would mix two studies in one file.
    const std::string before = readFile(copy);
    click("addSuggestedArm");
    type(one("rounds"), "1");
    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_NE(selection().results()->path, copy);
    EXPECT_TRUE(readFile(copy) == before);
}

TEST_F(LabWindow, ResumesWithAMendedArmAndKeepsTheControl) {
    ASSERT_NO_FATAL_FAILURE(run(std::string(LabStudy) + "[[arm]]\ncommand = 'neartie-lab --port {port} --bogus'\n"));
    const Path first = selection().results()->path;
    const std::size_t answers = findings().arms.at(0).answers;
    press(Qt::Key_2, Qt::ControlModifier);
    type(all("command").at(1), "neartie-lab --port {port} --batch-invariant");
    press(Qt::Key_4, Qt::ControlModifier);
    click("resumeRun");
    ASSERT_TRUE(reaches(Page::Setup));
    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_EQ(selection().results()->path, first);
    EXPECT_EQ(findings().arms.at(0).answers, answers);
    EXPECT_EQ(findings().arms.at(1).verdict, Verdict::NoDifferenceSeen);
}

TEST_F(LabWindow, OpensOnTheDriftWhereWidthIsNotTheCauseAndNumbersDerivedRequests) {
    ASSERT_NO_FATAL_FAILURE(
        run("probes = ['cache']\nrounds = 1\nprompts = ['Hello']\n[request]\nmax_tokens = 8\n[[arm]]\n"
            "command = 'neartie-lab --port {port} --batch-invariant --cache-f16'\n"));
    EXPECT_EQ(one<QTabWidget>("details")->currentWidget()->objectName(), "drift");
    const ui::Results& results = *selection().results();
    std::map<QString, Digest> named;
    const auto& cells = findings().arms.at(0).cells;
    for (const AnswerId id :
         std::find_if(cells.rbegin(), cells.rend(), [](const Cell& cell) { return cell.probe == "cache"; })->answers)
        EXPECT_EQ(named.try_emplace(results.stateName(id), results.recording.payloadOf(id).fingerprint()).first->second,
                  results.recording.payloadOf(id).fingerprint());
    // Two requests with other limits and one with a shared prefix come before it.
    EXPECT_TRUE(named.contains("a⁴"));
}

TEST_F(LabWindow, FindsACureInTheSameRecordingAndAddsItAsAnArm) {
    ASSERT_NO_FATAL_FAILURE(run(replaceAll(LabStudy, "--step-ms 8", "--step-ms 3")));
    const std::int64_t began = selection().results()->recording.rounds.front().beganAtMs;
    click("findCure");
    ASSERT_TRUE(eventually([&] { return findings().investigation && findings().complete; })) << textOf("notice");
    EXPECT_THAT(textOf("Next"), testing::HasSubstr("Start the server with “--batch-invariant”"));
    EXPECT_EQ(selection().results()->recording.rounds.front().beganAtMs, began);
    openTab("Cure");
    const auto* trials = one<QTableView>("trials");
    ASSERT_EQ(trials->model()->rowCount(), 2);
    EXPECT_EQ(trials->model()->index(1, 0).data().toString(), "--batch-invariant");

    const Path second = selection().results()->path;
    click("addSuggestedArm");
    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_EQ(selection().results()->path, second);
    EXPECT_FALSE(findings().arms.back().isTrial);
    EXPECT_EQ(findings().arms.back().verdict, Verdict::NoDifferenceSeen);
}

TEST_F(LabWindow, InvestigatesAPasteAndLosesNothingWhenItIsGoodEnough) {
    type(one("paste"), "neartie-lab --step-ms 4");
    press(Qt::Key_Return);
    ASSERT_TRUE(eventually([&] { return textOf("causeSoFar").find("atch width moves") != std::string::npos; }));
    EXPECT_EQ(one<QPushButton>("stopRun")->text(), "Good enough, stop here");
    EXPECT_FALSE(all<QLabel>("stepState").front()->text().isEmpty());

    click("exploreSoFar");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_THAT(textOf("earlierResults"), testing::HasSubstr("results so far"));
    const ui::ResultsPtr soFar = selection().results();
    press(Qt::Key_3, Qt::ControlModifier);
    click("stopRun");
    ASSERT_TRUE(eventually([&] { return selection().results() != soFar; }));
    EXPECT_GE(findings().arms.front().answers, soFar->findings.arms.front().answers);
    EXPECT_THAT(findings().arms.front().causes, testing::ElementsAre("width"));

    click("resumeRun");
    ASSERT_TRUE(eventually([&] { return findings().complete; })) << textOf("notice");
    EXPECT_THAT(textOf("Cure"), testing::StartsWith("“--batch-invariant” fixes batch width."));
    openTab("Cure");
    EXPECT_EQ(one<QTableView>("smallest-cases")->model()->index(0, 1).data().toString(), "2");
}

TEST_F(LabWindow, GrowsTheTreeLiveAndSkipsAheadToTheCure) {
    type(one("paste"), "neartie-lab --step-ms 12");
    press(Qt::Key_Return);
    click("skipToCure");
    EXPECT_TRUE(eventually([&] { return !one("liveTree")->accessibleDescription().isEmpty(); }));
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_THAT(textOf("Cure"), testing::HasSubstr("--batch-invariant"));
    EXPECT_THAT(selection().results()->recording.rounds,
                testing::Each(testing::Truly([](const Round& each) { return each.aim.purpose != Purpose::Shrink; })));
}

TEST_F(LabWindow, InvestigatesWithinTheLimitsAndWithTheSwitchesOfSetup) {
    ASSERT_NO_FATAL_FAILURE(openStudy(replaceAll(LabStudy, "--step-ms 8", "--step-ms 3")));
    click("moreOfEffort");
    type(one("budget"), "0");
    click("investigate");
    ASSERT_TRUE(eventually([&] { return textOf("problem budget").find("above 0") != std::string::npos; }));
    type(one("budget"), "300");
    type(one("max-width"), "3");
    type(one("try"), "--step-ms 2");
    click("investigate");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    const Recording& recording = selection().results()->recording;
    EXPECT_EQ(std::ranges::max(recording.rounds, {}, &Round::width).width, 3);
    EXPECT_THAT(recording.study.arms,
                testing::Contains(testing::Field(&Arm::switches, testing::Contains(testing::HasSubstr("--step-ms")))));
}

TEST_F(LabWindow, AsksBeforeClosingDuringTheSearchForACureAndLeavesNoServer) {
    const int server = investigateAServerThatHangs();

    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_EQ(dialogs.questions, 1);
    EXPECT_EQ(kill(server, 0), 0);
    dialogs.agree = true;
    press(Qt::Key_Q, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return !window->isVisible(); }));
    EXPECT_EQ(kill(server, 0), -1);
}

TEST_F(LabWindow, StopsTheSearchForACureAndLeavesNoServer) {
    const int server = investigateAServerThatHangs();
    click("stopRun");
    ASSERT_TRUE(eventually([&] { return one<QPushButton>("runAgain")->isEnabled(); }));
    EXPECT_EQ(kill(server, 0), -1);
}

TEST_F(LabWindow, RunsASweepAndSelectsThePairOfAStep) {
    ASSERT_NO_FATAL_FAILURE(run(R"(probes = ["repeat"]
starts = 1
rounds = 2
prompts = ["Tell me about the lighthouse keeper"]
sweep = { share = ["0.25", "0.5", "0.75"] }
[[arm]]
command = "neartie-lab --port {port} --fixed-share {share}"
)"));
    const auto* steps = one<QTableView>("sweep");
    ASSERT_EQ(steps->model()->rowCount(), 3);
    for (const int step : {2, 1}) {
        clickRow(steps, step);
        EXPECT_EQ(selection().results()->armOf(selection().id(0)), step - 1);
        EXPECT_EQ(selection().results()->armOf(selection().id(1)), step);
    }
}

TEST_F(LabWindow, TalliesALoadOfHundredsByState) {
    ASSERT_NO_FATAL_FAILURE(run(R"(probes = ["repeat", "load"]
starts = 1
prompts = ["Tell me about the lighthouse keeper"]
load = { answers = 200, concurrency = 8 }
[request]
max_tokens = 4
[[arm]]
command = "neartie-lab --port {port} --batch-invariant"
)"));
    const auto* grid = one<ui::StateGrid>("states");
    const Cell& cell = findings().arms.at(0).cells.back();
    ASSERT_EQ(cell.answers.size(), 200U);
    EXPECT_EQ(std::ranges::count_if(cell.answers, [grid](AnswerId id) { return !grid->answerRect(id).isNull(); }), 1);
}

} // namespace neartie::test
