#include "ui/window_fixture.h"

#include "plots/plot.h"
#include "report/curl_line.h"
#include "views/branch_view.h"
#include "views/state_grid.h"
#include "views/token_streams.h"
#include "wording/pair_text.h"

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QProcess>
#include <QTabBar>
#include <QTabWidget>
#include <QTableView>
#include <QToolTip>
#include <QXmlStreamReader>
#include <gmock/gmock.h>

#include <algorithm>

namespace neartie::test {
namespace {

using testing::HasSubstr;

/// One arm's answers, of these tokens.
ui::ResultsPtr answersOfTokens(const std::vector<std::vector<std::string>>& answers) {
    auto results = std::make_shared<ui::Results>();
    Recording& recording = results->recording;
    recording.study = {.prompts = {{"Say"}}, .arms = {{.name = "arm"}}};
    recording.starts.emplace_back();
    recording.rounds.push_back({.probe = probe::Repeat, .finished = true});
    for (const auto& tokens : answers) {
        PayloadBuilder builder;
        // Each answer is a state of its own, as under load.
        const double logprob = -1.0 - static_cast<double>(recording.answers.size());
        for (const std::string& token : tokens)
            builder.addToken(NoId, token, Logprob::exactly(logprob));
        RecordedAnswer& answer = recording.answers.emplace_back();
        answer.outcome = Outcome::Whole;
        answer.payload = std::move(builder).build();
    }
    results->findings.answers.resize(answers.size(), {.state = 0});
    return results;
}

} // namespace

/// The window on a recording of a real llama-server.
class Views : public Window {
protected:
    void openReal() {
        std::filesystem::copy_file(fixture("llama-slots.neartie"), folder / "real.neartie");
        openFile(folder / "real.neartie");
        ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    }

    /// Runs a study whose LAB is the lab's command.
    void measureLab(const std::string& toml) {
        const std::string lab = "'" + (programFolder() / "neartie-lab").string() + "' --port {port} --batch-invariant";
        const QString study = QString::fromStdString(toml).replace("LAB", QString::fromStdString(lab));
        ASSERT_NO_FATAL_FAILURE(openStudy(study.toStdString()));
        click("run");
        ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    }

    /// Picks from the view's context menu by the item's letter.
    void pick(QWidget* view, Qt::Key letter) const {
        QContextMenuEvent event(QContextMenuEvent::Mouse, {5, 5}, view->mapToGlobal(QPoint(5, 5)));
        QApplication::sendEvent(view, &event);
        QTest::keyClick(one<QMenu>("viewMenu"), letter);
    }

    std::string saved(QWidget* view, Qt::Key letter, const std::string& name) {
        dialogs.file = folder / name;
        pick(view, letter);
        EXPECT_TRUE(eventually([&] { return textOf("viewNews").find(name) != std::string::npos; }));
        return readFile(dialogs.file);
    }

    static void clickPoint(ui::Plot* plot, int id) {
        QApplication::processEvents();
        QTest::mouseClick(plot->findChild<QWidget*>(), Qt::LeftButton, {}, plot->placeOf(id).value());
    }
};

TEST_F(Views, FindGoesFromMatchToMatchAcrossTokens) {
    ASSERT_NO_FATAL_FAILURE(openReal());
    press(Qt::Key_F, Qt::ControlModifier);
    auto* field = one<QLineEdit>("findText");
    type(field, "FEYNMAN");
    EXPECT_EQ(selection().position(), 1);
    type(field, "physic");
    EXPECT_EQ(textOf("findCount"), "1 of 3");
    QTest::keyClick(field, Qt::Key_Return);
    EXPECT_EQ(selection().position(), 23);
    press(Qt::Key_F3, Qt::ShiftModifier);
    press(Qt::Key_F3, Qt::ShiftModifier);
    EXPECT_EQ(textOf("findCount"), "3 of 3");
    type(field, "zebra");
    EXPECT_EQ(textOf("findCount"), "no match");
    QTest::keyClick(field, Qt::Key_Escape);
    EXPECT_TRUE(all("findText").isEmpty());

    const QImage byDrift = one("streams")->grab().toImage();
    press(Qt::Key_M, Qt::ControlModifier);
    EXPECT_NE(one("streams")->grab().toImage(), byDrift);
}

TEST_F(Views, ControlClickAddsAnAlignedStream) {
    ASSERT_NO_FATAL_FAILURE(openReal());
    const auto& answers = selection().results()->findings.answers;
    const auto early = idAt<AnswerId>(
        std::ranges::find_if(answers, [](const AnswerFindings& each) { return each.against.fork == 9U; }) -
        answers.begin());
    const auto* states = one<ui::StateGrid>("states");
    QTest::mouseClick(states->viewport(), Qt::LeftButton, Qt::ControlModifier, states->answerRect(early).center());
    ASSERT_EQ(selection().sides(), 3);
    EXPECT_EQ(selection().fork(2), 9);
    const auto* streams = one<ui::TokenStreams>("streams");
    EXPECT_EQ(streams->tokenRect(2, 33).top(), streams->tokenRect(0, 33).top());
    EXPECT_GT(streams->tokenRect(2, 33).left(), streams->tokenRect(1, 33).right());
    click("dropExtras");
    EXPECT_EQ(selection().sides(), 2);
}

TEST_F(Views, TheTreeAndTheNearTiesMoveTheSelection) {
    ASSERT_NO_FATAL_FAILURE(openReal());
    press(Qt::Key_G, Qt::ControlModifier);
    auto* view = one<ui::BranchView>("branches");
    ASSERT_TRUE(eventually([&] { return view->rows() > 1; }));
    EXPECT_THAT(textOf("branchSummary"), HasSubstr("agree for 9 tokens, then"));
    view->setFocus();
    for (int row = 0; row < view->rows(); ++row)
        press(Qt::Key_Down);
    EXPECT_EQ(selection().fork(), view->tree().branches.back().begin);
    for (int row = 0; row < view->rows(); ++row)
        press(Qt::Key_Up);
    const int common = view->tree().branches[0].children[0];
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, view->branchRect(common).center());
    EXPECT_EQ(selection().position(), 9);
    EXPECT_THAT(view->tree().branches[common].answers, testing::Contains(selection().id(1)));

    press(Qt::Key_L, Qt::ControlModifier);
    const auto* ties = one<QTableView>("nearTies");
    QTest::mouseClick(ties->viewport(), Qt::LeftButton, {}, ties->visualRect(ties->model()->index(0, 1)).center());
    for (qsizetype position = 0; position < selection().positions(); ++position)
        EXPECT_LE(selection().marginAt(1, selection().position()).value(), selection().marginAt(1, position).value());
}

TEST_F(Views, APlotExplainsStepsZoomsAndResets) {
    ASSERT_NO_FATAL_FAILURE(openReal());
    openTab("Forks");
    auto* plot = one<ui::Plot>("survival");
    const Survival survival =
        survivalOf(selection().results()->recording, selection().results()->findings, ControlArm, false);
    ASSERT_GT(survival.steps.size(), 1);
    EXPECT_EQ(survival.steps[0].left + survival.steps[0].forked, survival.answers);
    const int first = survival.steps[0].example;
    clickPoint(plot, first);
    EXPECT_EQ(selection().position(), 9);
    const QPoint place = plot->placeOf(first).value();
    QHelpEvent hover(QEvent::ToolTip, place, plot->mapToGlobal(place));
    QApplication::sendEvent(plot->findChild<QWidget*>(), &hover);
    EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("first forked at 9"));

    const int last = survival.steps.back().example;
    const QPoint before = plot->placeOf(last).value();
    plot->setFocus();
    press(Qt::Key_Equal);
    EXPECT_GT(plot->placeOf(last)->x(), before.x());
    press(Qt::Key_0);
    EXPECT_EQ(plot->placeOf(last), before);
    press(Qt::Key_Right);
    EXPECT_NE(selection().id(1), first);
}

TEST_F(Views, SaveWithACaptionAsPngSvgAndCsv) {
    ASSERT_NO_FATAL_FAILURE(openReal());
    QWidget* plot = one("dispersion");
    EXPECT_GT(QImage::fromData(QByteArray::fromStdString(saved(plot, Qt::Key_P, "a.png"))).height(),
              2 * plot->height());
    EXPECT_THAT(saved(plot, Qt::Key_C, "a.csv"), HasSubstr("\r\n'-np 4,4,0."));
    for (QWidget* view : {plot, one("streams")->parentWidget()}) {
        const std::string svg = saved(view, Qt::Key_S, view == plot ? "a.svg" : "b.svg");
        EXPECT_THAT(svg, HasSubstr("llama.cpp"));
        EXPECT_THAT(svg, HasSubstr(view == plot ? "exactly 0" : ">education"));
        QXmlStreamReader reader(QByteArray::fromStdString(svg));
        while (!reader.atEnd())
            reader.readNext();
        EXPECT_FALSE(reader.hasError());
    }
    pick(one<ui::StateGrid>("states")->viewport(), Qt::Key_I);
    EXPECT_GT(QApplication::clipboard()->image().height(), 2 * one("states")->height());
    dialogs.file = folder / "absent/c.png";
    pick(plot, Qt::Key_P);
    EXPECT_TRUE(eventually([&] { return textOf("viewNews").find("absent") != std::string::npos; }));
}

TEST_F(Views, TheInspectorLeadsToTheBitsTheWireAndCurl) {
    ASSERT_NO_FATAL_FAILURE(openReal());
    EXPECT_THAT(textOf("ulps"), HasSubstr("float32: 863,798 ULPs apart"));
    click("showRaw");
    const auto* reply = one<QPlainTextEdit>("rawReply");
    ASSERT_TRUE(eventually([&] { return !reply->toPlainText().isEmpty(); }));
    EXPECT_THAT(reply->toPlainText().toStdString(), HasSubstr("privilege"));
    click("copyCurl");
    ASSERT_TRUE(eventually([&] { return textOf("viewNews").find("clipboard") != std::string::npos; }));
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("${PORT:-8080}"));
}

TEST_F(Views, ASweepsPointSelectsItsPair) {
    ASSERT_NO_FATAL_FAILURE(measureLab(R"(probes = ["repeat"]
starts = 1
rounds = 2
prompts = ["Tell me about the lighthouse keeper"]
sweep = { share = [0, 0.5, 1] }
request = { max_tokens = 8 }
[[arm]]
command = "LAB --fixed-share {share}"
)"));
    openTab("Sweep");
    for (const int step : {1, 2}) {
        // Even ids are the points against the value before.
        clickPoint(one<ui::Plot>("sweepPlot"), 2 * step);
        EXPECT_EQ(selection().results()->armOf(selection().id(1)), step);
    }
}

TEST_F(Views, ASweepShowsTheDriftWithinEachValue) {
    ASSERT_NO_FATAL_FAILURE(measureLab(R"(probes = ["repeat", "width"]
starts = 1
rounds = 1
widths = [3]
prompts = ["Tell me about the lighthouse keeper"]
sweep = { max_tokens = [8, 16] }
[[arm]]
command = "neartie-lab --port {port} --step-ms 2"
)"));
    openTab("Sweep");
    clickPoint(one<ui::Plot>("sweepPlot"), 3);
    const auto& results = *selection().results();
    EXPECT_EQ(results.armOf(selection().id(0)), 1);
    EXPECT_GT(
        analysePair(results.recording, results.findings, selection().id(0), selection().id(1)).comparison.maxDrift,
        0.0);
}

TEST_F(Views, TheNoisePlotSetsStartsAgainstEachOther) {
    ASSERT_NO_FATAL_FAILURE(measureLab(R"(probes = ["repeat", "restart"]
starts = 3
rounds = 2
prompts = ["Tell me about the lighthouse keeper"]
request = { max_tokens = 8 }
[[arm]]
command = "LAB --profile control.txt"
[[arm]]
command = "LAB --profile arm.txt --fixed-share 1"
)"));
    openTab("Noise");
    auto* plot = one<ui::Plot>("noisePlot");
    // A title, three pairs within each arm, and nine across.
    EXPECT_EQ(plot->csv().count('\n'), 16);
    const auto arms = [this] {
        return std::pair(selection().results()->armOf(selection().id(0)),
                         selection().results()->armOf(selection().id(1)));
    };
    clickPoint(plot, 0);
    EXPECT_EQ(arms(), std::pair(ControlArm, ControlArm));
    clickPoint(plot, 14);
    EXPECT_EQ(arms(), std::pair(ControlArm, ArmId{1}));
    const QTabBar* bar = one<QTabWidget>("details")->tabBar();
    EXPECT_LE(bar->sizeHint().width(), bar->width());
}

TEST(Streams, ShowASplitCharacterOnItsLastToken) {
    needApplication();
    const ui::ResultsPtr results = answersOfTokens({{" \xE2", "\x82", "\xAC!", "\xE2", "x"}});
    const ui::Stream stream(results->recording.payloadOf(AnswerId{0}), false, QFontMetrics(QFont()));
    QStringList texts;
    for (qsizetype position = 0; position < stream.size(); ++position)
        texts << stream.text(position);
    EXPECT_EQ(texts.join('|').toStdString(), " ◌|◌|€!|\\xE2|x");
    EXPECT_THAT(stream.find("€"), testing::ElementsAre(testing::Pair(0, 2)));
}

TEST(Streams, LayRightToLeftTextFromTheRight) {
    needApplication();
    ui::Selection selection;
    ui::TokenStreams streams(selection);
    streams.resize(1200, 300);
    streams.show();
    selection.setResults(
        answersOfTokens({{"של", "ום", " 1", "2", " עולם", "."}, {"He", " said", " של", "ום", " now"}}));
    selection.selectPair(AnswerId{0}, AnswerId{1});
    const auto fromTheLeft = [&streams](int side, std::vector<int> positions) {
        std::ranges::sort(positions, {}, [&](int position) { return streams.tokenRect(side, position).left(); });
        return positions;
    };
    EXPECT_THAT(fromTheLeft(0, {0, 1, 2, 3, 4, 5}), testing::ElementsAre(5, 4, 2, 3, 1, 0));
    EXPECT_THAT(fromTheLeft(1, {0, 1, 2, 3, 4}), testing::ElementsAre(0, 1, 3, 2, 4));
    QTest::mouseClick(streams.viewport(), Qt::LeftButton, {}, streams.tokenRect(0, 4).center());
    EXPECT_EQ(selection.position(), 4);
}

TEST(Branches, CountAThousandAnswersOfAThousandTokens) {
    std::vector<std::vector<std::string>> tokens(1000, std::vector<std::string>(1000, "a"));
    for (int answer = 0; answer < 8; ++answer)
        tokens[answer][102] = "b";
    const ui::ResultsPtr results = answersOfTokens(tokens);
    const BranchTree tree =
        branchesOf(results->recording, answersLike(results->recording, results->findings, AnswerId{0}, ControlArm));
    EXPECT_EQ(describe(tree), "1,000 answers agree for 102 tokens, then 992 go one way and 8 the other.");
}

TEST(Branches, GiveAnAnswerThatEndsEarlyItsOwnWay) {
    const ui::ResultsPtr results = answersOfTokens({{"a"}, {"a", "b", "c"}, {"a", "b", "d"}});
    const BranchTree tree = branchesOf(results->recording, {AnswerId{0}, AnswerId{1}, AnswerId{2}});
    EXPECT_EQ(describe(tree), "3 answers agree for 1 token, then 2 go one way and 1 the other. They end in 3 ways.");
    EXPECT_THAT(tree.branches.back().answers, testing::ElementsAre(0));
}

TEST(CurlLine, GivesTheShellNothingToExpandButTheKey) {
    needApplication();
    const Arm arm{.url = "http://127.0.0.1:9/v1", .apiKeyEnv = "KEY"};
    for (const std::string body : {R"x({"a": "it's $HOME `echo` $(echo) \n é"})x", "@file\n\x1b[0m'\\"}) {
        // A function stands in for curl, and prints its arguments.
        QProcess shell;
        shell.start("bash", {"-c", QString::fromStdString("KEY=secret; curl() { printf '%s|' \"$@\"; }; " +
                                                          curlLine(arm, {"/v1/completions", body}))});
        ASSERT_TRUE(shell.waitForFinished(PatienceMs));
        EXPECT_THAT(shell.readAll().toStdString(),
                    testing::EndsWith("|http://127.0.0.1:9/v1/completions|-H|Content-Type: application/json|-H|"
                                      "Authorization: Bearer secret|--data-raw|" +
                                      body + "|"));
    }
    EXPECT_THAT(curlLine({.url = arm.url, .apiKeyEnv = "$(echo)"}, {}), HasSubstr("Bearer $API_KEY\""));
    EXPECT_THAT(curlLine({.url = arm.url, .pastedKey = "secret"}, {}), testing::Not(HasSubstr("secret")));
}

} // namespace neartie::test
