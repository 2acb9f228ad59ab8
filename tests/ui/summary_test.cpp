#include "ui/window_fixture.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QLabel>
#include <QTabWidget>
#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;

/// The window on the real recording that is built in.
class Summary : public Window {
protected:
    void SetUp() override {
        Window::SetUp();
        click("openSample");
        ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    }

    void expectToFit(const char* what) const {
        QApplication::processEvents();
        EXPECT_EQ(window->size(), QSize(1280, 720)) << what;
        for (const auto* button : window->findChildren<QAbstractButton*>())
            EXPECT_FALSE(button->isVisible() && !button->text().isEmpty() &&
                         button->width() < button->fontMetrics().horizontalAdvance(button->text()))
                << what << ": " << button->text().toStdString();
    }
};

TEST_F(Summary, OpensFirstAndLeadsFromEachLineToItsView) {
    EXPECT_TRUE(all("streams").isEmpty());
    EXPECT_THAT(textOf("Operator"), HasSubstr("gives different bits"));
    EXPECT_THAT(textOf("Cure"), testing::AllOf(HasSubstr("neartie invariant"), testing::Not(HasSubstr("`"))));
    for (const auto& [line, view] :
         {std::pair("Cause", "Dispersion"), {"How often", "Tree"}, {"Operator", "Trace"}, {"Cure", "Cure"}}) {
        click(QString("show ") + line);
        QApplication::processEvents();
        const auto* tabs = one<QTabWidget>("details");
        EXPECT_EQ(tabs->tabText(tabs->currentIndex()).toStdString(), view);
        EXPECT_GT(tabs->height(), 400) << line;
    }
    const Findings& findings = selection().results()->findings;
    EXPECT_EQ(selection().id(1), findings.traces[findings.leadTrace.value_or(TraceId())].answers[1]);
    click("showAnswers");
    EXPECT_THAT(textOf("closeness"), HasSubstr("%"));
}

TEST_F(Summary, LetsAnyViewFillTheWindow) {
    click("showAnswers");
    const QStringList tools{"fillPair", "fillInspector", "fillTabs", "fillStates"};
    for (const QString& tool : tools) {
        click(tool);
        for (const QString& other : tools)
            EXPECT_EQ(all(other).size(), other == tool ? 1 : 0) << tool.toStdString();
        press(Qt::Key_F, Qt::ControlModifier | Qt::ShiftModifier);
        for (const QString& other : tools)
            EXPECT_EQ(all(other).size(), 1) << tool.toStdString();
    }
}

TEST_F(Summary, CopiesTheSameCardAtAnySizeAndZoomButNotInAnotherTheme) {
    const auto copied = [this] {
        QApplication::clipboard()->clear();
        click("copyImage");
        return QApplication::clipboard()->image();
    };
    const QImage card = copied();
    EXPECT_EQ(card.width(), 1200);
    window->resize(1900, 1000);
    press(Qt::Key_Plus, Qt::ControlModifier);
    EXPECT_TRUE(copied() == card);
    press(Qt::Key_0, Qt::ControlModifier);

    triggerAction(*window, "Dark theme");
    const QImage dark = copied();
    triggerAction(*window, "Light theme");
    EXPECT_EQ(dark.size(), card.size());
    EXPECT_LT(dark.pixelColor(600, dark.height() - 3).lightness(), 80);
    EXPECT_GT(card.pixelColor(600, card.height() - 3).lightness(), 200);
}

TEST_F(Summary, FitsWithEveryOtherPageAtThreeStepsOfZoom) {
    click("openBench");
    for (int step = 0; step < 3; ++step)
        press(Qt::Key_Plus, Qt::ControlModifier);
    for (const Page page : {Page::Start, Page::Setup, Page::Learn, Page::Record, Page::Bench, Page::Results}) {
        ASSERT_TRUE(window->visit(page));
        expectToFit(std::to_string(static_cast<int>(page)).c_str());
    }
    for (const char* tab : {"Dispersion", "Tree", "Trace", "Kernels", "Cure"}) {
        openTab(tab);
        expectToFit(tab);
    }
    press(Qt::Key_0, Qt::ControlModifier);
}

} // namespace
} // namespace neartie::test
