#include "ui/window_fixture.h"

#include "import/study_file.h"
#include "running/live_copies.h"
#include "running/timeline.h"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>
#include <QSplitter>
#include <QTableView>
#include <gmock/gmock.h>

#include <QHeaderView>
#include <algorithm>
#include <atomic>

namespace neartie::test {
namespace {

/// Every key that works anywhere on the current page, once for each thing that it does.
QStringList liveShortcuts(const QWidget& window) {
    QStringList keys;
    for (const QAction* action : window.findChildren<QAction*>()) {
        const auto reachable = [](const QObject* owner) {
            const auto* widget = qobject_cast<const QWidget*>(owner);
            return widget != nullptr &&
                   (widget->isVisible() || (widget->inherits("QMenu") && widget->parent()->inherits("QMenuBar")));
        };
        if (action->isEnabled() && action->shortcutContext() != Qt::WidgetShortcut &&
            std::ranges::any_of(action->associatedObjects(), reachable))
            for (const QKeySequence& key : action->shortcuts())
                keys << key.toString();
    }
    for (const QShortcut* shortcut : window.findChildren<QShortcut*>())
        if (shortcut->context() != Qt::WidgetShortcut && qobject_cast<QWidget*>(shortcut->parent())->isVisible())
            keys << shortcut->key().toString();
    for (const QAbstractButton* button : window.findChildren<QAbstractButton*>())
        if (button->isVisible() && !button->shortcut().isEmpty())
            keys << button->shortcut().toString();
    return keys;
}

} // namespace

TEST_F(Window, MeasuresAPastedUrlWithOneClickAndListsTheRecording) {
    const FakeServer server({.stepMs = 0});
    QApplication::clipboard()->setText(QString::fromStdString(server.url()));
    press(Qt::Key_V, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return textOf("pasteReading").find(server.url()) != std::string::npos; }));
    EXPECT_TRUE(server.requests().empty());
    click("measure");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    const Path recording = selection().results()->path;

    press(Qt::Key_1, Qt::ControlModifier);
    auto* recent = one<QTableView>("recent");
    const auto verdict = [&] { return recent->model()->index(0, 1).data().toString(); };
    ASSERT_TRUE(eventually([&] { return !verdict().startsWith("reading"); }));
    EXPECT_TRUE(verdict().contains(ui::lookOf(selection().results()->findings.verdict).words));
    QTest::mouseClick(recent->verticalHeader()->viewport(), Qt::LeftButton, {}, {12, 12});
    ASSERT_TRUE(reaches(Page::Results));

    std::filesystem::remove(recording);
    press(Qt::Key_1, Qt::ControlModifier);
    click("removeMissing");
    EXPECT_EQ(recent->model()->rowCount(), 0);
}

TEST_F(Window, LaunchesAPastedCommandAndSearchesItsLog) {
    type(one("paste"), "WORD=needle sh -c 'echo hay; echo $WORD $1; echo $WORD; exec sleep 600'");
    press(Qt::Key_Return);
    const auto* log = one<QPlainTextEdit>("serverLog");
    ASSERT_TRUE(eventually([&] { return log->toPlainText().count("needle") == 2; }));
    EXPECT_THAT(log->toPlainText().toStdString(), testing::ContainsRegex("needle [0-9]+"));
    press(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), "needle");
    EXPECT_EQ(textOf("logMatches"), "2 found");
    const int first = log->textCursor().blockNumber();
    press(Qt::Key_Return);
    EXPECT_EQ(log->textCursor().blockNumber(), first + 1);
}

TEST_F(Window, SetsUpTwoArmsFromATemplateWithRareKeys) {
    click("newStudy");
    triggerAction(*one("template"), "llama.cpp");
    dialogs.file = "/models/a.gguf";
    auto* picker = one<QPushButton>("pickModel");
    emit picker->menu()->aboutToShow();
    triggerAction(*picker, "A folder");
    EXPECT_TRUE(one<QTextEdit>("command")->toPlainText().contains("-m /models/a.gguf/ "));
    triggerAction(*picker, "A file");
    EXPECT_TRUE(all("cwd").isEmpty());
    click("moreOfArm");
    type(one("cwd"), "work");
    type(one("request.top_logprobs"), "9");
    click("duplicateArm");
    ASSERT_TRUE(eventually([&] { return all("command").size() == 2; }));
    QTest::keyClick(all("command").at(1), Qt::Key_End, Qt::ControlModifier);
    QTest::keyClicks(all("command").at(1), " -np {slots}");
    EXPECT_THAT(textOf("differences"), testing::EndsWith("+ -np {slots}"));
    click("quick");
    click("moreProbes");
    QTest::keyClick(one("probe history"), Qt::Key_Space);
    click("moreOfStudy");
    type(one("sweep_name"), "slots");
    ASSERT_TRUE(eventually([&] { return !textOf("problem sweep").empty(); }));
    type(one("sweep"), "1 4");
    type(one("load.answers"), "50");
    dialogs.file = folder / "saved.toml";
    press(Qt::Key_S, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return textOf("notice").starts_with("Saved"); }));

    const Study saved = loadStudy(dialogs.file);
    EXPECT_THAT(saved.arms.at(1).command, testing::IsSupersetOf({"llama-server", "/models/a.gguf", "{slots}"}));
    EXPECT_EQ(saved.arms.at(1).cwd, "work");
    EXPECT_EQ(saved.arms.at(1).request.topLogprobs, 9);
    EXPECT_EQ(saved.rounds, 2);
    EXPECT_THAT(saved.probes, testing::ElementsAre("repeat", "width", "neighbours", "cache", "restart"));
    EXPECT_TRUE(saved.sweep == (Sweep{"slots", {"1", "4"}}));
    EXPECT_TRUE(saved.load == LoadSettings{.answers = 50});
    press(Qt::Key_N, Qt::ControlModifier);
    EXPECT_EQ(dialogs.discardQuestions, 0);
}

TEST_F(Window, TestsALaunchWithoutAskingForAnAnswer) {
    const FakeServer server;
    const auto outcome = [&](const char* words) {
        return eventually([&] { return textOf("testOutcome").find(words) != std::string::npos; });
    };
    click("newStudy");
    type(one("command"), "sh -c 'echo no model; exit 3' {port}");
    click("testLaunch");
    EXPECT_TRUE(outcome("no model"));
    type(one("command"), "sh -c 'exec sleep 600' {port}");
    click("testLaunch");
    EXPECT_FALSE(one("run")->isEnabled());
    press(Qt::Key_Escape);
    EXPECT_TRUE(outcome("stopped"));
    type(one("command"), " ");
    type(one("url"), QString::fromStdString(server.url()));
    click("testLaunch");
    EXPECT_TRUE(outcome("Ready"));
    EXPECT_TRUE(server.requests().empty());
}

TEST_F(Window, AsksBeforeEditsAreLost) {
    click("newStudy");
    type(one("rounds"), "7");
    dialogs.discard = false;
    press(Qt::Key_N, Qt::ControlModifier);
    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_EQ(dialogs.discardQuestions, 2);
    ASSERT_TRUE(window->isVisible());
    EXPECT_EQ(one<QLineEdit>("rounds")->text(), "7");
    dialogs.discard = true;
    press(Qt::Key_N, Qt::ControlModifier);
    EXPECT_EQ(one<QLineEdit>("rounds")->text(), "4");
}

TEST_F(Window, ResumesAStoppedRunAndShowsAnOpenedOnesServerFirst) {
    std::atomic<int> hangAt = 3;
    std::atomic<int> hangs = 0;
    const FakeServer server({.behave = [&](const FakeRequest& request, FakeReply& reply) {
        reply.hang = request.serial >= hangAt;
        hangs += reply.hang ? 1 : 0;
    }});
    const auto stopOnceItHangs = [&](const char* go) {
        const int before = hangs;
        click(go);
        ASSERT_TRUE(eventually([&] { return hangs > before; })) << textOf("notice");
        click("stopRun");
        ASSERT_TRUE(reaches(Page::Results));
    };
    ASSERT_NO_FATAL_FAILURE(openStudy(shortStudy(server)));
    ASSERT_NO_FATAL_FAILURE(stopOnceItHangs("run"));
    ASSERT_NO_FATAL_FAILURE(stopOnceItHangs("resumeRun"));
    EXPECT_EQ(selection().results()->recording.starts.size(), 2U);

    hangAt = 1'000'000;
    const Path copy = folder / "theirs.neartie";
    std::filesystem::copy_file(selection().results()->path, copy);
    openFile(copy);
    ASSERT_TRUE(eventually([&] { return selection().results()->path == copy; }));
    click("resumeRun");
    ASSERT_EQ(window->page(), Page::Setup);
    EXPECT_EQ(one<QLineEdit>("url")->text().toStdString(), server.url());
    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_EQ(selection().results()->path, copy);
    EXPECT_EQ(selection().results()->recording.status, Status::Finished);
    EXPECT_TRUE(all("resumeRun").isEmpty());
}

TEST_F(Window, MarksAForkAmongTheCopiesAndOnTheTimeline) {
    const FakeServer server({.behave =
                                 [](const FakeRequest& request, FakeReply& reply) {
                                     if (request.serial % 2 == 1)
                                         reply.forkAt(ForkPosition);
                                 },
                             .stepMs = 12});
    ASSERT_NO_FATAL_FAILURE(measure(server));
    press(Qt::Key_3, Qt::ControlModifier);
    const auto* copies = one<ui::LiveCopies>("liveCopies");
    EXPECT_TRUE((QStringList{copies->status(1), copies->status(2), copies->status(3)}).contains("≠ forks at 10"));
    const auto& marks = one<ui::Timeline>("timeline")->marks();
    EXPECT_TRUE(eventually([&] { return marks.size() == 1 + selection().results()->recording.rounds.size(); }));
    EXPECT_GT(std::ranges::count(marks, ui::Tone::Differs, &ui::Timeline::Mark::tone), 0);
    EXPECT_FALSE(window->grab().isNull());
}

TEST_F(Window, FinishesAnExportBeforeItCloses) {
    const FakeServer server;
    ASSERT_NO_FATAL_FAILURE(measure(server));
    dialogs.file = folder / "bundle.zip";
    triggerAction(*window, "Export…");
    ASSERT_TRUE(eventually([&] { return one("saveBundle")->isEnabled(); }));
    click("saveBundle");
    EXPECT_FALSE(window->close());
    ASSERT_TRUE(eventually([&] { return !window->isVisible(); }));
    EXPECT_TRUE(std::filesystem::exists(dialogs.file));
}

TEST_F(Window, HasNoClashingShortcutsAndNoNamelessField) {
    const FakeServer server;
    ASSERT_NO_FATAL_FAILURE(measure(server));
    click("openBench");
    for (const Page page : {Page::Start, Page::Setup, Page::Run, Page::Results, Page::Learn, Page::Bench}) {
        ASSERT_TRUE(window->visit(page));
        QApplication::processEvents();
        const QStringList keys = liveShortcuts(*window);
        EXPECT_TRUE(keys.contains("Ctrl+O"));
        for (const QString& key : keys)
            EXPECT_EQ(keys.count(key), 1) << key.toStdString();
        for (const QWidget* field : window->findChildren<QWidget*>()) {
            const bool takesInput = field->inherits("QLineEdit") || field->inherits("QTextEdit") ||
                                    field->inherits("QPlainTextEdit") || field->inherits("QComboBox") ||
                                    field->inherits("QTableView") || field->inherits("QListView");
            const bool partOfAnother =
                field->parent()->inherits("QAbstractSpinBox") || field->parent()->inherits("QComboBox");
            EXPECT_FALSE(takesInput && !partOfAnother && field->isVisible() && field->accessibleName().isEmpty())
                << field->metaObject()->className() << " " << field->objectName().toStdString();
        }
        EXPECT_EQ(window->size(), QSize(1280, 720));
    }
}

TEST_F(Window, TabsThroughSetupInReadingOrder) {
    press(Qt::Key_N, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return one("command")->hasFocus(); }));
    for (const char* next : {"url", "env", "invariant", "sshHost", "asJob", "moreOfArm", "addArm", "quick"}) {
        press(Qt::Key_Tab);
        EXPECT_EQ(QApplication::focusWidget()->objectName().toStdString(), next);
    }
}

TEST_F(Window, RemembersItsLayoutAndThemeUntilTheyAreReset) {
    const auto reopen = [&] {
        window->close();
        window =
            std::make_unique<ui::MainWindow>(dialogs, folder / "recordings", ui::Preferences(folder / "window.ini"));
        window->show();
        window->visit(Page::Setup);
        QApplication::processEvents();
        return one<QSplitter>("setupColumns");
    };
    const auto share = [](const QSplitter* columns) { return double(columns->sizes().at(1)) / columns->width(); };
    QSplitter* columns = reopen();
    const double original = share(columns);
    columns->setSizes({1, 1});
    window->resize(window->width(), 600);
    triggerAction(*window, "Dark theme");
    ui::applyTheme(ui::Theme::get(false));
    columns = reopen();
    EXPECT_EQ(ui::Preferences(folder / "window.ini").dark(), true);
    EXPECT_EQ(window->height(), 600);
    window->resize(1280, 720);
    QApplication::processEvents();
    EXPECT_GT(share(columns), original + 0.05);
    triggerAction(*window, "Reset the layout");
    QApplication::processEvents();
    EXPECT_NEAR(share(columns), original, 0.02);
    window->close();
    EXPECT_EQ(ui::Preferences(folder / "window.ini").dark(), std::nullopt);
}

TEST_F(Window, RemembersARecordingBeforeItsRunEnds) {
    window = std::make_unique<ui::MainWindow>(dialogs, folder / "recordings", ui::Preferences(folder / "window.ini"));
    window->show();
    type(one("paste"), "sh -c 'exec sleep 600'");
    QTest::keyClick(one("paste"), Qt::Key_Return);
    ASSERT_TRUE(eventually([&] { return !ui::Preferences(folder / "window.ini").recent().empty(); }));
    EXPECT_EQ(window->page(), Page::Run);
    EXPECT_EQ(ui::Preferences(folder / "window.ini").recent().front().parent_path(), folder / "recordings");
}

TEST_F(Window, EditsAConversationAndKeepsADraftThatCannotBeRead) {
    ASSERT_NO_FATAL_FAILURE(openStudy("prompts = ['Hello']\n[[arm]]\nurl = 'localhost:1'\n"));
    triggerAction(*one("addPrompt"), "Conversation");
    auto* text = one<QPlainTextEdit>("prompt");
    type(text, R"([{"role": "user", "content": "Why?"})");
    ASSERT_TRUE(eventually([&] { return textOf("problem prompts").find("Prompt 1: ") != std::string::npos; }));

    auto* list = one<QListWidget>("promptList");
    list->setCurrentRow(0);
    EXPECT_EQ(text->toPlainText(), "Hello");
    list->setCurrentRow(1);
    QTest::keyClick(text, Qt::Key_End, Qt::ControlModifier);
    QTest::keyClicks(text, "]");
    dialogs.file = folder / "saved.toml";
    click("saveStudy");
    ASSERT_TRUE(eventually([&] { return textOf("notice").starts_with("Saved"); }));
    EXPECT_EQ(loadStudy(dialogs.file).prompts.at(1).messages, R"([{"role":"user","content":"Why?"}])");
}

} // namespace neartie::test
