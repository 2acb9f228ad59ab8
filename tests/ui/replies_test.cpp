#include "ui/window_fixture.h"

#include "views/options_view.h"

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <gmock/gmock.h>

namespace neartie::test {
namespace {

std::string decisionReply(double yes, double left) {
    return QString(R"({"answers":{"side":{"type":"choice","choice":"%1","probabilities":{"left":%2,"right":%3}},)"
                   R"("urgent":{"type":"noul","noul":%4}}})")
        .arg(left > 0.5 ? "left" : "right")
        .arg(left)
        .arg(1 - left)
        .arg(yes)
        .toStdString();
}

QString curlTo(const QString& url) {
    return "curl " + url + "/v1/chat/completions \\\n" + R"( -d '{"messages":[{"role":"user","content":"Why?"}]}')";
}

} // namespace

TEST_F(Window, AddsUpRepliesThatAreDroppedOneAtATime) {
    writeFile(folder / "a.txt", "He was born in Queens");
    writeFile(folder / "b.txt", "He was born in New York");
    writeFile(folder / "c.txt", "He was born in Queens");
    writeFile(folder / "error.json", R"({"error":{"message":"out of memory","code":500}})");
    drop({folder / "a.txt"});
    ASSERT_TRUE(eventually([&] { return !textOf("notice").starts_with("Opening"); }));
    EXPECT_THAT(textOf("notice"), testing::HasSubstr("another"));
    drop({folder / "error.json"});
    ASSERT_TRUE(eventually([&] { return !textOf("notice").starts_with("Opening"); }));
    EXPECT_THAT(textOf("notice"), testing::HasSubstr("out of memory"));

    drop({folder / "b.txt"});
    drop({folder / "c.txt"});
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_EQ(selection().results()->recording.answers.size(), 3U);
    EXPECT_EQ(selection().position(), 15);
    EXPECT_FALSE(all("export").isEmpty());
    EXPECT_TRUE(all("findCure").isEmpty());

    click("startOver");
    drop({folder / "b.txt"});
    ASSERT_TRUE(eventually([&] { return !textOf("notice").starts_with("Opening"); }));
    EXPECT_EQ(window->page(), Page::Start);
}

TEST_F(Window, ShowsOptionsAndGoesOnComparingAfterAChangedChoice) {
    writeFile(folder / "a.json", decisionReply(0.75, 0.51));
    writeFile(folder / "b.json", decisionReply(0.875, 0.49));
    drop({folder / "a.json", folder / "b.json"});
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    const auto* options = one<ui::OptionsView>("options");
    EXPECT_TRUE(all("streams").isEmpty());
    EXPECT_EQ(textOf("forkKind"), "the choice changed");

    press(Qt::Key_Down, Qt::AltModifier);
    EXPECT_EQ(textOf("position"), "Question 1");
    EXPECT_EQ(textOf("forkKind"), "the same choice");
    QTest::mouseClick(options->viewport(), Qt::LeftButton, {}, options->questionRect(0).center());
    EXPECT_EQ(selection().position(), 0);
}

TEST_F(Window, MatchesQuestionsByTheirLabels) {
    writeFile(folder / "a.json", decisionReply(0.75, 0.51));
    writeFile(folder / "b.json", R"({"answers":{"urgent":{"type":"noul","noul":0.875}}})");
    drop({folder / "a.json", folder / "b.json"});
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_EQ(textOf("position"), "Question 1");
    EXPECT_THAT(one("topBars")->accessibleDescription().toStdString(), testing::HasSubstr("A 0.750000, B 0.875000"));
    QTest::keyClick(one("options"), Qt::Key_Up);
    EXPECT_EQ(textOf("forkKind"), "only in A");
}

TEST_F(Window, MakesAStudyOfAPastedCurlCommand) {
    const FakeServer first;
    const FakeServer second;
    const auto pointsAt = [&](const FakeServer& server) {
        return eventually(
            [&] { return one<QLineEdit>("url")->text().startsWith(QString::fromStdString(server.url())); });
    };
    QApplication::clipboard()->setText(curlTo(QString::fromStdString(first.url())));
    press(Qt::Key_V, Qt::ControlModifier);
    click("editPasted");
    ASSERT_TRUE(pointsAt(first));
    EXPECT_TRUE(one<QPlainTextEdit>("prompt")->toPlainText().contains("Why?"));

    QApplication::clipboard()->setText(curlTo(QString::fromStdString(second.url())));
    QTest::keyClick(one("url"), Qt::Key_V, Qt::ControlModifier);
    ASSERT_TRUE(pointsAt(second));
    QApplication::clipboard()->setText(curlTo(QString::fromStdString(first.url())));
    QTest::keyClick(one("command"), Qt::Key_V, Qt::ControlModifier);
    ASSERT_TRUE(pointsAt(first));
    EXPECT_TRUE(first.requests().empty());
}

TEST_F(Window, LoadsPromptsFromAFile) {
    click("newStudy");
    writeFile(dialogs.file = folder / "prompts.txt", "From the file\nAnd another\n");
    click("loadPrompts");
    EXPECT_TRUE(eventually([&] { return one<QPlainTextEdit>("prompt")->toPlainText() == "From the file"; }));
}

} // namespace neartie::test
