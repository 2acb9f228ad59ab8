#include "ui/window_fixture.h"

#include "store/recording_file.h"
#include "support/paths.h"
#include "views/state_grid.h"
#include "views/token_streams.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QListWidget>
#include <QSlider>
#include <csignal>
#include <fmt/format.h>
#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;

class Bench : public Window {
protected:
    void tryLive(const QString& pasted) {
        type(one("paste"), pasted);
        click("benchOfPaste");
        ASSERT_TRUE(reaches(Page::Bench)) << textOf("notice");
        ASSERT_TRUE(hasTries(1)) << textOf("benchFailure");
    }

    /// On the lab, whose last start leaves its process id in a file.
    void tryTheLab() {
        tryLive(
            QString::fromStdString(fmt::format(R"(sh -c 'echo $$ > {}; exec {} --step-ms 3 "$@"' lab)",
                                               (folder / "pid").string(), (programFolder() / "neartie-lab").string())));
    }
    int server() const { return std::stoi(readFile(folder / "pid")); }

    const std::vector<Try>& tries() const { return window->bench().tries().found.tries; }
    [[nodiscard]] bool hasTries(std::size_t count) const {
        return eventually([&] { return !window->bench().isAsking() && tries().size() == count; });
    }
    void enter(const QString& field, const QString& text) const {
        type(one(field), text);
        QTest::keyClick(one(field), Qt::Key_Return);
    }
    void toggle(const QString& name) const { QTest::keyClick(one<QAbstractButton>(name), Qt::Key_Space); }
    void clickTry(int place, Qt::KeyboardModifiers modifiers = {}) const {
        const auto* strip = one<QListWidget>("tries");
        QTest::mouseClick(strip->viewport(), Qt::LeftButton, modifiers,
                          strip->visualItemRect(strip->item(place)).center());
    }
};

TEST_F(Bench, SendsJustOneRoundForEachChangeAndComparesAnyTwoTries) {
    const FakeServer server(forksUnderLoad());
    ASSERT_NO_FATAL_FAILURE(tryLive(QString::fromStdString(server.url())));
    EXPECT_THAT(textOf("tryOutcome"), HasSubstr("gave another text"));
    EXPECT_EQ(textOf("position"), fmt::format("Position {}", ForkPosition));
    EXPECT_THAT(textOf("closeness"), HasSubstr("%"));
    EXPECT_FALSE(one("benchFlags")->isEnabled());

    std::size_t sent = server.requests().size();
    QTest::keyClick(one("benchWidth"), Qt::Key_Home);
    ASSERT_TRUE(hasTries(2));
    EXPECT_EQ(server.requests().size(), sent + 1);
    EXPECT_THAT(textOf("tryOutcome"), HasSubstr("1 of 1 copy matched the answer alone, to the bit"));

    toggle("benchNeighbour");
    ASSERT_TRUE(hasTries(3));
    EXPECT_EQ(server.requests().size(), sent + 3);
    EXPECT_EQ(tries().back().textChanged.count, 1U);

    // A new prompt needs its answer alone as well, and a request of one token that would expose a gateway's cache.
    sent = server.requests().size();
    enter("benchPrompt", "Why is the sky blue?");
    ASSERT_TRUE(hasTries(4));
    EXPECT_EQ(server.requests().size(), sent + 4);
    EXPECT_THAT(server.requests().at(sent), HasSubstr("Why is the sky blue?"));

    const auto* streams = one<ui::TokenStreams>("streams");
    const int usualWidth = streams->tokenRect(0, 0).width();
    press(Qt::Key_Plus, Qt::ControlModifier);
    EXPECT_TRUE(eventually([&] { return streams->tokenRect(0, 0).width() > usualWidth; }));
    press(Qt::Key_0, Qt::ControlModifier);

    clickTry(1);
    EXPECT_EQ(one<QSlider>("benchWidth")->value(), 1);
    EXPECT_THAT(textOf("forkKind"), testing::Not(HasSubstr("fork")));
    clickTry(2, Qt::ShiftModifier);
    EXPECT_EQ(textOf("tryOutcome"), "A is from try 3, and B from try 2.");
    EXPECT_THAT(textOf("forkKind"), HasSubstr("fork"));
    EXPECT_EQ(server.requests().size(), sent + 4);

    click("restBench");
    ASSERT_TRUE(eventually([&] { return !window->bench().isWarm(); }));
    EXPECT_EQ(textOf("tryOutcome"), "A is from try 3, and B from try 2.");
}

TEST_F(Bench, ShowsEachArmOfAStrangersRecordingBeforeItIsAsked) {
    const FakeServer first, second;
    ASSERT_NO_FATAL_FAILURE(openStudy(shortStudy(first) + "[[arm]]\nname = 'other'\nurl = '" + second.url() + "'\n"));
    click("run");
    ASSERT_TRUE(reaches(Page::Results));
    const Path copy = folder / "theirs.neartie";
    std::filesystem::copy_file(selection().results()->path, copy);
    openFile(copy);
    ASSERT_TRUE(eventually([&] { return selection().results()->path == copy; }));

    dialogs.agree = true;
    for (int arm = 0; const FakeServer* server : {&first, &second}) {
        press(Qt::Key_4, Qt::ControlModifier);
        const auto* states = one<ui::StateGrid>("states");
        const AnswerId answer = selection().results()->findings.arms.at(arm++).cells.front().answers.back();
        QTest::mouseClick(states->viewport(), Qt::LeftButton, {}, states->answerRect(answer).center());
        click("openBench");
        EXPECT_THAT(dialogs.warning, HasSubstr(server->url()));
        ASSERT_TRUE(hasTries(1));
    }
}

TEST_F(Bench, ShowsTokensAsTheyArriveAndNeverCallsAnUnfinishedTryTheSame) {
    std::atomic<bool> hangs = false;
    const FakeServer server(
        {.behave = [&](const FakeRequest& request, FakeReply& reply) { reply.hang = hangs && request.serial % 4 == 0; },
         .stepMs = 4});
    ASSERT_NO_FATAL_FAILURE(tryLive(QString::fromStdString(server.url())));
    hangs = true;
    press(Qt::Key_R, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return tries().size() == 2 && !tries().back().copies.empty(); }));
    EXPECT_TRUE(window->bench().isAsking());
    EXPECT_FALSE(one("confirmTry")->isEnabled());

    press(Qt::Key_Escape);
    ASSERT_TRUE(eventually([&] { return !window->bench().isWarm(); }));
    EXPECT_THAT(textOf("tryOutcome"), testing::AllOf(HasSubstr("unfinished"), testing::Not(HasSubstr("matched"))));
}

TEST_F(Bench, GoesOnFromATokenOrFromItsRunnerUp) {
    const FakeServer server(forksUnderLoad());
    ASSERT_NO_FATAL_FAILURE(measure(server));
    const auto* streams = one<ui::TokenStreams>("streams");
    QTest::mouseClick(streams->viewport(), Qt::LeftButton, {}, streams->tokenRect(0, 2).center());
    const Payload& answer = selection().payload(0);
    const std::string before = fmt::format("{}{}", answer.bytes(answer.chosen(0)), answer.bytes(answer.chosen(1)));
    const std::string runnerUp(answer.bytes(answer.top(2)[1]));

    click("askFromHere");
    ASSERT_TRUE(hasTries(1)) << textOf("notice");
    EXPECT_THAT(server.requests().back(), HasSubstr(before + "\""));
    press(Qt::Key_4, Qt::ControlModifier);
    click("takeRunnerUp");
    ASSERT_TRUE(hasTries(2));
    EXPECT_THAT(server.requests().back(), HasSubstr(before + runnerUp + "\""));
    click("dropBeginning");
    ASSERT_TRUE(hasTries(3));
    EXPECT_THAT(server.requests().back(), testing::Not(HasSubstr(before)));
}

TEST_F(Bench, KeepsItsTriesInTheRecordingWhereTheyChangeNoVerdict) {
    std::atomic<bool> forks = false;
    const FakeServer server({.behave =
                                 [&](const FakeRequest& request, FakeReply& reply) {
                                     if (forks && request.concurrent > 1)
                                         reply.forkAt(ForkPosition);
                                     // The bench asks for longer answers, which would only take longer.
                                     reply.tokens.resize(std::min<std::size_t>(reply.tokens.size(), 16));
                                     reply.finish = request.maxTokens > 16 ? "stop" : reply.finish;
                                 },
                             .stepMs = 12});
    ASSERT_NO_FATAL_FAILURE(measure(server));
    const ui::ResultsPtr measured = selection().results();
    forks = true;
    click("openBench");
    QTest::keyClick(one("benchWidth"), Qt::Key_PageUp);
    ASSERT_TRUE(eventually([&] { return !window->bench().isAsking() && tries().back().textChanged.count > 0; }));
    const std::size_t made = tries().size();

    const Path copy = folder / "theirs.neartie";
    std::filesystem::copy_file(measured->path, copy);
    openFile(copy);
    ASSERT_TRUE(eventually([&] { return selection().results()->path == copy; }));
    EXPECT_EQ(selection().results()->findings.verdict, measured->findings.verdict);
    EXPECT_EQ(selection().results()->recording.answers.size(), measured->recording.answers.size());

    // It is a stranger's now, so nothing is sent until its address has been read.
    const std::size_t sent = server.requests().size();
    click("openBench");
    EXPECT_THAT(dialogs.warning, HasSubstr(server.url()));
    ASSERT_TRUE(hasTries(made));
    EXPECT_EQ(server.requests().size(), sent);

    dialogs.agree = true;
    click("confirmTry");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_NE(selection().results()->path, copy);
    EXPECT_THAT(selection().results()->findings.arms.front().causes, testing::ElementsAre("width"));
}

TEST_F(Bench, RestartsItsServerOnlyForAFlagAndCopiesACardOfTheCure) {
    ASSERT_NO_FATAL_FAILURE(tryTheLab());
    const int first = server();
    EXPECT_GT(tries().back().differing.count, 0U);
    click("askAgain");
    ASSERT_TRUE(hasTries(2));
    EXPECT_EQ(server(), first);
    click("copyTry");
    const QImage ofDifference = QApplication::clipboard()->image();
    EXPECT_EQ(ofDifference.width(), 1200);

    enter("benchFlags", "--batch-invariant");
    ASSERT_TRUE(hasTries(3));
    EXPECT_NE(server(), first);
    EXPECT_EQ(kill(first, 0), -1);
    EXPECT_THAT(textOf("tryOutcome"), HasSubstr("4 of 4 copies matched"));
    press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_GT(QApplication::clipboard()->image().height(), ofDifference.height());

    enter("benchFlags", "--bogus");
    ASSERT_TRUE(eventually([&] { return !window->bench().isAsking(); }));
    EXPECT_THAT(textOf("benchFailure"), HasSubstr("--bogus"));
    EXPECT_THAT(textOf("tryOutcome"), HasSubstr("could not be tried"));
}

TEST_F(Bench, StopsItsServerWhenIdleAndWhenTheWindowCloses) {
    ASSERT_NO_FATAL_FAILURE(tryTheLab());
    EXPECT_THAT(textOf("benchServer"), HasSubstr("stops after 5 idle minutes"));
    window->bench().setIdleTime(std::chrono::milliseconds(50));
    ASSERT_TRUE(eventually([&] { return !window->bench().isWarm(); }));
    EXPECT_EQ(kill(server(), 0), -1);

    window->bench().setIdleTime(std::chrono::hours(1));
    click("askAgain");
    ASSERT_TRUE(hasTries(2));
    EXPECT_EQ(kill(server(), 0), 0);
    press(Qt::Key_Q, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return !window->isVisible(); }));
    EXPECT_EQ(kill(server(), 0), -1);
    EXPECT_THAT(RecordingFile(*std::filesystem::directory_iterator(folder / "recordings")).armsExplored(),
                testing::ElementsAre(ControlArm));
}

TEST_F(Bench, OpensTheStoredTriesOfFormat6AndRunsNothing) {
    openFile(fixture("format-6/tries.neartie"));
    ASSERT_TRUE(reaches(Page::Bench)) << textOf("notice");
    ASSERT_TRUE(hasTries(2));
    EXPECT_EQ(tries().front().textChanged.count, 4U);
    EXPECT_EQ(tries().back().settings.flags, "--batch-invariant");
    EXPECT_FALSE(window->bench().isWarm());
    EXPECT_EQ(selection().results()->text.headline, "So far: nothing was measured.");
}

TEST_F(Bench, LeavesTheMachineToARun) {
    ASSERT_NO_FATAL_FAILURE(tryTheLab());
    const int ofBench = server();
    click("confirmTry");
    ASSERT_TRUE(reaches(Page::Run));
    EXPECT_EQ(kill(ofBench, 0), -1);
    press(Qt::Key_7, Qt::ControlModifier);
    click("askAgain");
    EXPECT_THAT(textOf("notice"), HasSubstr("One server is measured at a time"));

    // A run that ends leaves the user where they are.
    ASSERT_TRUE(eventually([&] { return textOf("notice").starts_with("The run has ended"); }));
    EXPECT_EQ(window->page(), Page::Bench);
    EXPECT_EQ(tries().size(), 1U);
}

} // namespace
} // namespace neartie::test
