#include "ui/window_fixture.h"

#include "kit/strings.h"
#include "pages/figures.h"
#include "plots/plot.h"
#include "views/state_grid.h"
#include "views/token_streams.h"

#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QProcess>
#include <QTableView>
#include <QTextDocumentFragment>
#include <gmock/gmock.h>

#include <algorithm>

namespace neartie::test {
namespace {

/// Two answers of `length` tokens that part at `fork`.
ui::ResultsPtr longPair(int length, int fork) {
    auto results = std::make_shared<ui::Results>();
    Recording& recording = results->recording;
    recording.study = {.prompts = {{"Count"}}, .arms = {{.name = "arm"}}};
    recording.starts.emplace_back();
    for (const int side : {0, 1}) {
        PayloadBuilder builder;
        for (int position = 0; position < length; ++position) {
            const int id = position % 1000 + (position >= fork ? side : 0);
            builder.addToken(id, " " + std::to_string(id), Logprob::exactly(-0.5));
        }
        recording.rounds.push_back({.probe = probe::Repeat, .finished = true, .answers = {AnswerId{side}}});
        RecordedAnswer& answer = recording.answers.emplace_back();
        answer.round = RoundId{side};
        answer.outcome = Outcome::Whole;
        answer.payload = std::move(builder).build();
    }
    results->findings.answers.resize(2);
    results->findings.clearestPair = Pair{AnswerId{0}, AnswerId{1}};
    return results;
}

int runGui(const QStringList& arguments, std::string& errors) {
    QProcessEnvironment bare = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        bare.remove(name);
    QProcess gui;
    gui.setProcessEnvironment(bare);
    gui.start(ui::fromPath(programFolder() / "neartie-gui"), arguments);
    const bool ended = gui.waitForFinished(PatienceMs) && gui.exitStatus() == QProcess::NormalExit;
    errors = gui.readAllStandardError().toStdString();
    return ended ? gui.exitCode() : -1;
}

} // namespace

TEST_F(Window, MovesOneSelectionFromEveryView) {
    ASSERT_NO_FATAL_FAILURE(measure(FakeServer(forksUnderLoad())));
    const AnswerId forked = selection().id(1);
    const QString atFork = one("topBars")->accessibleDescription();
    press(Qt::Key_Left);
    EXPECT_EQ(textOf("position"), "Position 9");
    EXPECT_NE(one("topBars")->accessibleDescription(), atFork);
    const auto* streams = one<ui::TokenStreams>("streams");
    QTest::mouseClick(streams->viewport(), Qt::LeftButton, {}, streams->tokenRect(0, 3).center());
    press(Qt::Key_Down, Qt::AltModifier);
    EXPECT_EQ(selection().position(), 4);
    press(Qt::Key_D, Qt::ControlModifier);
    EXPECT_EQ(one("topBars")->accessibleDescription(), atFork);
    press(Qt::Key_T, Qt::ControlModifier);
    EXPECT_EQ(selection().id(0), forked);

    const AnswerId solo = selection().results()->findings.arms[0].cells.at(0).answers.back();
    const auto* states = one<ui::StateGrid>("states");
    QTest::mouseClick(states->viewport(), Qt::LeftButton, {}, states->answerRect(solo).center());
    EXPECT_EQ(selection().id(1), solo);
    EXPECT_FALSE(selection().fork());

    const auto* plot = one<ui::Plot>("dispersion");
    QTest::mouseClick(plot->findChild<QWidget*>(), Qt::LeftButton, {}, plot->placeOf(forked).value());
    EXPECT_EQ(selection().id(1), forked);

    const auto* table = one<QTableView>("findings");
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, table->visualRect(table->model()->index(0, 0)).center());
    EXPECT_THAT(textOf("findingSummary"),
                testing::HasSubstr(selection().results()->text.arms[0].probes.at(probe::Repeat)));
}

TEST_F(Window, MarksTheFirstDifferingCharacterOfATextOnlyServer) {
    FakeOptions options = forksUnderLoad();
    options.llama = false;
    options.behave = [fork = options.behave](const FakeRequest& request, FakeReply& reply) {
        fork(request, reply);
        reply.logprobs = false;
    };
    ASSERT_NO_FATAL_FAILURE(measure(FakeServer(options)));
    const std::string& a = selection().payload(0).text();
    const auto differing = std::ranges::mismatch(a, selection().payload(1).text()).in1 - a.begin();
    EXPECT_EQ(textOf("position"), "Character " + std::to_string(differing));
    EXPECT_TRUE(one<ui::Plot>("dispersion")->placeOf(selection().id(1)));
}

TEST_F(Window, ShowsAFailedAnswersErrorAsPlainText) {
    ASSERT_NO_FATAL_FAILURE(measure(FakeServer({.behave = [](const FakeRequest& request, FakeReply& reply) {
        if (request.serial == 7) {
            reply.status = 500;
            reply.rawBody = R"({"error": {"message": "<b>out of memory</b>"}})";
        }
    }})));
    const auto& answers = selection().results()->recording.answers;
    const auto failed = idAt<AnswerId>(std::ranges::find_if(answers, &Answer::failed) - answers.begin());
    const auto* states = one<ui::StateGrid>("states");
    QTest::mouseClick(states->viewport(), Qt::LeftButton, {}, states->answerRect(failed).center());
    EXPECT_THAT(textOf("failureB"), testing::HasSubstr("<b>out of memory</b>"));
    for (const QLabel* label : window->findChildren<QLabel*>())
        EXPECT_TRUE(!label->text().contains('<') || label->textFormat() == Qt::PlainText);
}

TEST_F(Window, DrawsLightFiguresInADarkWindow) {
    ASSERT_NO_FATAL_FAILURE(measure(FakeServer(forksUnderLoad())));
    const std::vector<Figure> light = ui::renderFigures(selection().results());
    ui::applyTheme(ui::Theme::get(true));
    const std::vector<Figure> dark = ui::renderFigures(selection().results());
    ui::applyTheme(ui::Theme::get(false));
    ASSERT_EQ(dark.size(), 7);
    for (std::size_t index = 0; index < dark.size(); ++index)
        EXPECT_TRUE(dark[index].bytes == light[index].bytes) << dark[index].name;
}

TEST_F(Window, TheProgramMakesPicturesWithoutADisplay) {
    ASSERT_NO_FATAL_FAILURE(measure(FakeServer(forksUnderLoad())));
    const QString recording = ui::fromPath(selection().results()->path);
    const QString shot = ui::fromPath(folder / "shot.png");
    std::string errors;
    EXPECT_EQ(runGui({recording, "--screenshot", shot, "--size", "1400x800"}, errors), 0) << errors;
    EXPECT_EQ(QImage(shot).size(), QSize(1400, 800));
    EXPECT_EQ(runGui({recording, "--figures", ui::fromPath(folder / "figures")}, errors), 0) << errors;
    EXPECT_THAT(readFile(folder / "figures/captions.tsv"), testing::MatchesRegex("([a-z-]+\\.png\t[^\t\n]+\n){7}"));
    EXPECT_EQ(runGui({recording + ".missing", "--screenshot", shot}, errors), 2);
    EXPECT_THAT(errors, testing::HasSubstr(".missing"));
}

TEST(Streams, FoldALongPrefixAndOpenAtTheFork) {
    needApplication();
    ui::Selection selection;
    ui::TokenStreams streams(selection);
    streams.resize(700, 300);
    streams.show();
    selection.setResults(longPair(100000, 90000));
    const QRect visible = streams.viewport()->rect();
    EXPECT_TRUE(visible.contains(streams.tokenRect(0, 90000)));
    EXPECT_EQ(streams.tokenRect(0, 90000).top(), streams.tokenRect(1, 90000).top());
    EXPECT_TRUE(visible.contains(streams.tokenRect(0, 0)));
    EXPECT_TRUE(streams.tokenRect(0, 50000).isNull());

    selection.setPosition(50000);
    EXPECT_TRUE(visible.contains(streams.tokenRect(0, 50000)));
    QTest::keyClick(&streams, Qt::Key_End);
    EXPECT_TRUE(visible.contains(streams.tokenRect(1, 99999)));
}

TEST(Strings, MakeWhitespaceAndStrayBytesVisibleAndMarkupInert) {
    needApplication();
    EXPECT_EQ(ui::tokenLabel(" a\t\n\xE2\x82").toStdString(), "·a→↵\\xE2\\x82");
    EXPECT_EQ(QTextDocumentFragment::fromHtml(ui::plainTip("<b>a</b> &amp;")).toPlainText(), "<b>a</b> &amp;");
}

TEST_F(Window, PlotsAnswersThatDifferWithNoDriftAndOffersItsMenu) {
    const auto behave = [](const FakeRequest& request, FakeReply& reply) {
        if (request.concurrent > 1)
            reply.tokens[0] = {9999, " other", -0.1, {{9999, " other", -0.1}}};
    };
    const FakeServer server({.behave = behave, .stepMs = 12});
    ASSERT_NO_FATAL_FAILURE(measure(server));
    auto* plot = one<ui::Plot>("dispersion");
    const std::optional<QPoint> place = plot->placeOf(selection().id(1));
    ASSERT_TRUE(place);
    EXPECT_LT(place->y(), plot->placeOf(selection().id(0))->y());
    EXPECT_TRUE(plot->csv().contains(",4,,1,"));

    QTest::mouseClick(window->windowHandle(), Qt::RightButton, {}, plot->mapTo(window.get(), *place));
    EXPECT_EQ(all("viewMenu").size(), 1);
}

} // namespace neartie::test
