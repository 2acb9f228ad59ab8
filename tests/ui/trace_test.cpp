#include "ui/window_fixture.h"

#include "pages/figures.h"
#include "support/paths.h"

#include <QPushButton>
#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;

class TraceWindow : public Window {
protected:
    void openTraced() {
        writeFile(folder / "trace.neartie", readFile(fixture("format-3/trace.neartie")));
        openFile(folder / "trace.neartie");
        ASSERT_TRUE(reaches(Page::Results));
    }
    const TraceFindings& found() const { return selection().results()->findings.traces.front(); }
};

TEST_F(TraceWindow, TheMapAndTheScheduleShareTheSelection) {
    ASSERT_NO_FATAL_FAILURE(openTraced());
    EXPECT_THAT(textOf("traceHeadline"), HasSubstr("FLASH_ATTN_EXT in layer 0"));
    QWidget* map = one("layerMap");
    QTest::mouseClick(map, Qt::LeftButton, {}, map->rect().center());
    EXPECT_TRUE(selection().holdsPair(found().answers));
    EXPECT_EQ(selection().position(), 0);
    const QImage before = map->grab().toImage();
    QTest::keyClick(one("schedule"), Qt::Key_Right);
    EXPECT_EQ(selection().position(), 1);
    EXPECT_NE(map->grab().toImage(), before);
    EXPECT_THAT(ui::renderFigures(selection().results()),
                testing::IsSupersetOf(
                    {testing::Field(&Figure::name, "schedule-1.png"), testing::Field(&Figure::name, "layers-1.png")}));
}

TEST_F(TraceWindow, AForeignCommandIsShownBeforeItRunsAndAFailureIsAnOutcome) {
    ASSERT_NO_FATAL_FAILURE(openTraced());
    click("tracePair");
    EXPECT_EQ(dialogs.warning, "") << "this pair has its trace, which is shown";
    EXPECT_THAT(textOf("traceDetail"), testing::Not(HasSubstr("the other way round")));
    press(Qt::Key_T, Qt::ControlModifier);
    EXPECT_THAT(textOf("traceDetail"), HasSubstr("A and B the other way round"));
    click("tracePair");
    EXPECT_THAT(dialogs.warning, HasSubstr("llama-server -m model.gguf"));
    EXPECT_EQ(window->page(), Page::Results);
    dialogs.agree = true;
    setenv("PATH", folder.path().c_str(), 1);
    click("tracePair");
    ASSERT_TRUE(eventually([&] { return selection().results()->recording.traces.size() == 2; }));
    EXPECT_THAT(textOf("traceHeadline"), HasSubstr("Cannot trace, because the server failed"));
    EXPECT_TRUE(found().origin);
    press(Qt::Key_T, Qt::ControlModifier);
    EXPECT_THAT(textOf("traceHeadline"), HasSubstr("FLASH_ATTN_EXT")) << "the first order has its own trace";
}

TEST_F(TraceWindow, TheButtonSaysWhyAServerThatWasNotLaunchedCannotBeTraced) {
    const FakeServer server(forksUnderLoad());
    measure(server);
    EXPECT_FALSE(one<QPushButton>("tracePair")->isEnabled());
    EXPECT_THAT(one("tracePair")->toolTip().toStdString(), HasSubstr("a server that Neartie starts"));
}

} // namespace
} // namespace neartie::test
