#include "ui/window_fixture.h"

#include "views/state_grid.h"

#include <QApplication>
#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTableView>
#include <QTextEdit>
#include <gmock/gmock.h>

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

void clickRow(const QTableView* table, int row) {
    QApplication::processEvents();
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, table->visualRect(table->model()->index(row, 0)).center());
}

} // namespace

/// The window, once a study of the lab has run.
class LabWindow : public Window {
protected:
    void run(const std::string& toml) {
        ASSERT_NO_FATAL_FAILURE(openStudy(toml));
        click("run");
        ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    }
    /// Gives the server's process id.
    int isolateAServerThatHangs() {
        click("isolate");
        type(one("command"), "sh -c 'echo $$ > pid.part; mv pid.part pid; exec sleep 600' {port}");
        click("startIsolate");
        EXPECT_TRUE(eventually([&] { return std::filesystem::exists(folder / "pid"); })) << textOf("cureSummary");
        return std::stoi(readFile(folder / "pid"));
    }
    const Findings& findings() const { return selection().results()->findings; }
};

TEST_F(LabWindow, RunsTheDemoAndSaysThatItIsTheLab) {
    click("demo");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_THAT(findings().arms.at(0).causes, testing::ElementsAre("width"));
    EXPECT_THAT(textOf("verdictNotes"), testing::HasSubstr("results of the lab"));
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

    // Other rounds would mix two studies in one file.
    type(one("rounds"), "3");
    click("run");
    ASSERT_TRUE(eventually([&] { return textOf("notice").find("cannot be resumed") != std::string::npos; }));
    ASSERT_EQ(window->page(), Page::Setup);

    type(one("rounds"), "2");
    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_EQ(selection().results()->path, copy);
    EXPECT_EQ(selection().results()->recording.starts.size(), 2U);
    EXPECT_EQ(findings().arms.at(0).answers, answers);
    EXPECT_GT(findings().arms.at(1).answers, 0U);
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
    for (const AnswerId id : findings().arms.at(0).cells.back().answers)
        EXPECT_EQ(named.try_emplace(results.stateName(id), results.recording.payloadOf(id).fingerprint()).first->second,
                  results.recording.payloadOf(id).fingerprint());
    EXPECT_TRUE(named.contains("a²"));
}

TEST_F(LabWindow, IsolatesACureAndAddsItAsAnArm) {
    ASSERT_NO_FATAL_FAILURE(run(LabStudy));
    const Path first = selection().results()->path;
    click("isolate");
    auto* candidates = one<QPlainTextEdit>("candidates");
    EXPECT_EQ(candidates->toPlainText(), "--batch-invariant");
    QTest::keyClicks(candidates, "UNUSED=1");
    QTest::keyClick(candidates, Qt::Key_Return);
    click("startIsolate");
    ASSERT_TRUE(eventually([&] { return !textOf("cure").empty(); }));
    ASSERT_EQ(textOf("cure"), "Cure: --batch-invariant") << textOf("cureSummary");

    clickRow(one<QTableView>("trials"), 0);
    click("openTrial");
    ASSERT_TRUE(reaches(Page::Results));
    EXPECT_NE(selection().results()->path, first);
    EXPECT_EQ(findings().verdict, Verdict::Differs);

    press(Qt::Key_5, Qt::ControlModifier);
    click("addCure");
    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_EQ(selection().results()->path, first);
    EXPECT_EQ(findings().arms.at(1).verdict, Verdict::NoDifferenceSeen);
}

TEST_F(LabWindow, AsksBeforeClosingDuringIsolateAndLeavesNoServer) {
    ASSERT_NO_FATAL_FAILURE(run(LabStudy));
    const int server = isolateAServerThatHangs();

    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_EQ(dialogs.questions, 1);
    EXPECT_EQ(kill(server, 0), 0);
    dialogs.agree = true;
    press(Qt::Key_Q, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return !window->isVisible(); }));
    EXPECT_EQ(kill(server, 0), -1);
}

TEST_F(LabWindow, StopsIsolateWithNoCureAndNoServer) {
    ASSERT_NO_FATAL_FAILURE(run(LabStudy));
    const int server = isolateAServerThatHangs();
    click("stopIsolate");
    ASSERT_TRUE(eventually([&] { return !textOf("cure").empty(); }));
    EXPECT_EQ(textOf("cure"), "Stopped");
    EXPECT_TRUE(all("addCure").isEmpty());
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
