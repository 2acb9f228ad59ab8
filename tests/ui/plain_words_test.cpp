#include "ui/window_fixture.h"

#include "kit/glossary.h"
#include "support/measure.h"

#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QTextBrowser>
#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;

constexpr const char* ShortLab =
    "prompts = ['Hi']\nrounds = 1\nwidths = [2]\nstarts = 1\n[request]\nmax_tokens = 8\n[[arm]]\nname = 'lab'\n";

TEST_F(Window, AsksWhetherAFlagIsSafeAndNamesTheArmByThatFlag) {
    openStudy(std::string(ShortLab) + "command = 'neartie-lab --port {port}'");
    click("question safe");
    ASSERT_TRUE(eventually([&] { return all("command").size() == 2; }));
    QTest::keyClick(all("command").at(1), Qt::Key_End, Qt::ControlModifier);
    QTest::keyClicks(all("command").at(1), " --bf16-logits");
    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_THAT(textOf("headline"), testing::StartsWith("“--bf16-logits” "));
    EXPECT_TRUE(selection().results()->findings.comparisons.at(0).quality);

    window->findChild<QMenu*>("renameArm")->actions().at(1)->trigger();
    EXPECT_TRUE(eventually([&] { return selection().results()->armName(ArmId{1}) == "--bf16-logits renamed"; }));
}

TEST_F(Window, GoesOnToMoreStartsAtAClick) {
    openStudy("probes = ['repeat']\n" + std::string(ShortLab) +
              "command = 'neartie-lab --port {port} --fault-every 2'\n"
              "[[arm]]\nname = 'steady'\ncommand = 'neartie-lab --port {port}'");
    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_THAT(verdictOf(selection().results()->text), HasSubstr("control's answers vary"));
    const int starts = selection().results()->findings.advice.number;
    ASSERT_GT(starts, 1) << textOf("Next");
    click("followAdvice");
    EXPECT_TRUE(eventually([&] { return std::ssize(selection().results()->recording.starts) == 2L * starts; }));
}

TEST_F(Window, OffersToMeasureTheServerThatHoldsThePort) {
    const FakeServer server;
    const std::string port = server.url().substr(server.url().rfind(':') + 1);
    openStudy(std::string(ShortLab) + "command = 'neartie-lab --port " + port + "'");
    click("run");
    click("measurePort");
    click("run");
    ASSERT_TRUE(reaches(Page::Results));
    EXPECT_EQ(selection().results()->recording.study.arms.at(0).url, "http://127.0.0.1:" + port);
    EXPECT_FALSE(selection().results()->recording.answers.empty());
}

TEST_F(Window, ComparesTwoRecordingsWithTheOlderAsControl) {
    std::filesystem::copy(Measured(quickStudy(launching("neartie-lab", ""))).file, folder / "before.neartie");
    std::filesystem::copy(Measured(quickStudy(launching("neartie-lab", "--bf16-logits"))).file,
                          folder / "after.neartie");
    drop({folder / "after.neartie", folder / "before.neartie"});
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_THAT(textOf("headline"), testing::HasSubstr("--bf16-logits” does not match the control"));
    EXPECT_EQ(selection().results()->path, "after against before");
}

TEST_F(Window, AddsAnArmToARecordingBeforeAnyStudyWasOpen) {
    std::filesystem::copy(Measured(quickStudy(launching("neartie-lab", ""))).file, folder / "old.neartie");
    drop({folder / "old.neartie"});
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    click("addSuggestedArm");
    ASSERT_TRUE(reaches(Page::Setup));
    EXPECT_TRUE(eventually([&] { return textOf("outline").find("requests") != std::string::npos; }));
    EXPECT_EQ(all("command").size(), 2);
}

TEST_F(Window, ExplainsItsWordsAndZooms) {
    EXPECT_THAT(ui::meaningsIn("Two forks.").toStdString(), testing::StartsWith("fork: The first position"));
    EXPECT_EQ(ui::meaningsIn("A forklift."), "");
    const int height = one("paste")->fontMetrics().height();
    press(Qt::Key_Equal, Qt::ControlModifier);
    EXPECT_GT(one("paste")->fontMetrics().height(), height);
    press(Qt::Key_0, Qt::ControlModifier);
    EXPECT_EQ(one("paste")->fontMetrics().height(), height);
    press(Qt::Key_F1);
    EXPECT_THAT(one<QTextBrowser>("glossary")->toPlainText().toStdString(), HasSubstr("near-tie"));
}

TEST_F(Window, ShowsTheHostOfAForeignStudyBeforeItConnects) {
    openStudy(std::string(ShortLab) + "command = 'serve {port}'\nssh = '-J gate box'\nslurm = '-p h100'");
    EXPECT_EQ(one<QComboBox>("sshHost")->currentText(), "-J gate box");
    EXPECT_EQ(one<QLineEdit>("slurmOptions")->text(), "-p h100");
    EXPECT_EQ(window->page(), Page::Setup);
}

} // namespace
} // namespace neartie::test
