#include "ui/window_fixture.h"

#include "running/live_copies.h"
#include "views/token_streams.h"

#include <QApplication>
#include <QClipboard>
#include <QPlainTextEdit>
#include <gmock/gmock.h>

#include <atomic>
#include <csignal>

namespace neartie::test {

using testing::HasSubstr;

TEST_F(Window, GoesFromANewStudyToABundleAndOpensItAgain) {
    const FakeServer server(forksUnderLoad());
    press(Qt::Key_N, Qt::ControlModifier);
    ASSERT_TRUE(reaches(Page::Setup));
    type(one("url"), QString::fromStdString(server.url()));
    type(one("widths"), "1, 4");
    type(one("rounds"), "2");
    type(one("request.max_tokens"), "16");
    while (one("removePrompt")->isEnabled())
        click("removePrompt");
    type(one("prompt"), "Why is the sky blue?");
    click("run");

    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_THAT(server.requests(), testing::Contains(HasSubstr("Why is the sky blue?")));
    EXPECT_EQ(textOf("verdict"), "differs");
    EXPECT_EQ(selection().position(), ForkPosition);
    EXPECT_THAT(textOf("forkKind"), HasSubstr("fork"));
    const auto* streams = one<ui::TokenStreams>("streams");
    EXPECT_TRUE(streams->viewport()->rect().contains(streams->tokenRect(1, ForkPosition)));
    EXPECT_EQ(window->size(), QSize(1280, 720));
    const ui::ResultsPtr measured = selection().results();
    EXPECT_EQ(measured->path.parent_path(), folder / "recordings");

    const Path bundle = dialogs.file = folder / "bundle.zip";
    click("export");
    ASSERT_TRUE(eventually([&] { return one("saveBundle")->isEnabled(); }));
    EXPECT_THAT(textOf("exportRemarks"), HasSubstr("within GitHub's limit"));
    click("copyIssue");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("To reproduce batch width"));
    click("saveBundle");
    ASSERT_TRUE(eventually([&] { return !textOf("notice").starts_with("Exporting"); }));
    EXPECT_THAT(textOf("notice"), HasSubstr("Exported"));
    EXPECT_THAT(dialogs.browsed, HasSubstr("<picture"));
    for (const char* figure : {"card.png", "fork.png", "dispersion.png", "drift.png"})
        EXPECT_NE(readFile(bundle).find(figure), std::string::npos) << figure;

    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get(), PatienceMs));
    openFile(bundle);
    ASSERT_TRUE(eventually([&] { return selection().results()->path == bundle; })) << textOf("notice");
    EXPECT_EQ(textOf("headline"), measured->text.headline);
    EXPECT_EQ(selection().position(), ForkPosition);

    triggerAction(*window, "Verify a bundle");
    EXPECT_TRUE(eventually([&] { return textOf("notice").starts_with("bundle.zip verifies."); })) << textOf("notice");
    writeFile(dialogs.file = folder / "cut.zip", readFile(bundle).substr(0, 5000));
    triggerAction(*window, "Verify a bundle");
    ASSERT_TRUE(eventually([&] { return textOf("notice").find("cut.zip") != std::string::npos; }));
    EXPECT_THAT(textOf("notice"), testing::Not(HasSubstr("verifies")));
}

TEST_F(Window, StreamsTokensAndKeepsTheAnswersWhenEscapeStopsTheRun) {
    std::atomic<bool> hanging = false;
    const FakeServer server({.behave =
                                 [&hanging](const FakeRequest& request, FakeReply& reply) {
                                     reply.hang = request.serial >= 5;
                                     hanging = hanging || reply.hang;
                                 },
                             .stepMs = 20});
    ASSERT_NO_FATAL_FAILURE(openStudy(shortStudy(server)));
    press(Qt::Key_R, Qt::ControlModifier);
    const auto* copies = one<ui::LiveCopies>("liveCopies");
    EXPECT_TRUE(eventually([&] { return !copies->text(0).isEmpty(); }));
    EXPECT_TRUE(eventually([&] { return hanging && !all("findings").isEmpty(); }));
    EXPECT_THAT(textOf("serverState"), HasSubstr("measuring"));

    press(Qt::Key_Escape);
    EXPECT_THAT(dialogs.warning, HasSubstr("can be resumed"));
    EXPECT_TRUE(one("stopRun")->isEnabled());

    dialogs.agree = true;
    press(Qt::Key_F, Qt::ControlModifier);
    press(Qt::Key_Escape);
    EXPECT_TRUE(one("stopRun")->isEnabled()) << "Esc in the log's search field only clears it";
    one("stopRun")->setFocus();
    press(Qt::Key_Escape);
    ASSERT_TRUE(reaches(Page::Results));
    const Recording& recording = selection().results()->recording;
    EXPECT_EQ(recording.status, Status::Stopped);
    EXPECT_TRUE(recording.answers.at(AnswerId{0}).whole());
    EXPECT_THAT(textOf("verdict"), HasSubstr("incomplete"));
}

TEST_F(Window, AsksBeforeClosingDuringARunAndLeavesNoServer) {
    ASSERT_NO_FATAL_FAILURE(openStudy(
        "[[arm]]\nname = 'never ready'\ncommand = ['sh', '-c', 'echo pid=$$ port={port}; exec sleep 600']\n"));
    click("run");
    const auto* log = one<QPlainTextEdit>("serverLog");
    ASSERT_TRUE(eventually([&] { return log->toPlainText().contains("pid="); }));
    const int server = log->toPlainText().section("pid=", -1).section(' ', 0, 0).toInt();
    ASSERT_GT(server, 0);

    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_EQ(dialogs.questions, 1);
    EXPECT_TRUE(one("stopRun")->isEnabled());
    EXPECT_EQ(kill(server, 0), 0);

    dialogs.agree = true;
    press(Qt::Key_Q, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return !window->isVisible(); }));
    EXPECT_EQ(dialogs.questions, 2);
    EXPECT_EQ(kill(server, 0), -1);
}

TEST_F(Window, StaysWithTheLogWhenTheServerDies) {
    ASSERT_NO_FATAL_FAILURE(
        openStudy("starts = 1\n[[arm]]\nname = 'dies'\ncommand = ['sh', '-c', 'echo no model for {port}; exit 3']\n"));
    click("run");
    ASSERT_TRUE(eventually([&] { return selection().results() != nullptr; })) << textOf("notice");
    EXPECT_EQ(window->page(), Page::Run);
    EXPECT_THAT(textOf("serverDetail"), HasSubstr("status 3"));
    EXPECT_TRUE(one<QPlainTextEdit>("serverLog")->toPlainText().contains("no model"));

    press(Qt::Key_4, Qt::ControlModifier);
    openTab("Notes");
    EXPECT_TRUE(one<QPlainTextEdit>("notes")->toPlainText().contains("status 3"));
    press(Qt::Key_Down, Qt::AltModifier);
    press(Qt::Key_T, Qt::ControlModifier);
    EXPECT_FALSE(window->grab().isNull());

    click("editCommand");
    ASSERT_TRUE(reaches(Page::Setup));
    EXPECT_TRUE(one<QTextEdit>("command")->toPlainText().contains("no model"));
}

TEST_F(Window, SaysWhenTheRecordingCannotBeMade) {
    const FakeServer server;
    writeFile(folder / "recordings", "a file where the folder should be");
    ASSERT_NO_FATAL_FAILURE(openStudy(shortStudy(server)));
    click("run");
    EXPECT_TRUE(eventually([&] { return textOf("notice").find("recordings") != std::string::npos; }));
    EXPECT_TRUE(one("runAgain")->isEnabled());
    EXPECT_TRUE(server.requests().empty());
}

} // namespace neartie::test
