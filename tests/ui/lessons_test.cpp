#include "ui/window_fixture.h"

#include "support/paths.h"

#include <QAbstractButton>
#include <QLabel>
#include <QListWidget>
#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;

class Lessons : public Window {
protected:
    void turnTo(const QString& title) const {
        const auto* list = one<QListWidget>("lessons");
        ASSERT_TRUE(eventually([&] { return list->count() > 0; })) << textOf("notice");
        while (!list->currentItem()->text().contains(title) && list->currentRow() + 1 < list->count())
            click("lessonNext");
        ASSERT_THAT(list->currentItem()->text().toStdString(), HasSubstr(title.toStdString()));
    }
    /// And makes the guess that shows its result.
    void openLesson(const QString& title) const {
        if (window->page() != Page::Learn)
            click("learn");
        turnTo(title);
        click("guess");
    }
    QStringList cells() const {
        QStringList texts;
        for (const QLabel* cell : all<QLabel>("lessonCell"))
            texts << cell->text();
        return texts;
    }

    [[nodiscard]] bool observes(const QString& words) const {
        return eventually([&] { return one<QLabel>("observation")->text().contains(words); });
    }

    void toggle(const QString& name) const { QTest::keyClick(one<QAbstractButton>(name), Qt::Key_Space); }
};

TEST_F(Lessons, BeginWithTwoAnswersAndAskForAGuessBeforeEveryResult) {
    click("learn");
    turnTo("two answers");
    EXPECT_EQ(all("forkFigure").size(), 1);
    const auto* list = one<QListWidget>("lessons");
    EXPECT_EQ(list->count(), 13);
    for (int lesson = 0; lesson < list->count(); ++lesson) {
        EXPECT_TRUE(all("lessonResult").isEmpty()) << lesson;
        click("guess");
        EXPECT_THAT(textOf("guessReply"), testing::ContainsRegex("Right\\.|The answer is"));
        EXPECT_EQ(all("lessonResult").size(), 1) << lesson;
        press(Qt::Key_Right, Qt::AltModifier);
        ASSERT_TRUE(eventually([&] { return list->currentRow() != lesson || window->page() == Page::Results; }));
    }
    EXPECT_EQ(window->page(), Page::Results);
}

TEST_F(Lessons, ShowTheLikeliestTokensOfARealAnswer) {
    openLesson("How a word");
    ASSERT_TRUE(observes("wins with"));
    const QString first = one("columns")->accessibleDescription();
    QTest::keyClick(one("tokenSlider"), Qt::Key_Right);
    EXPECT_NE(one("columns")->accessibleDescription(), first);
}

TEST_F(Lessons, AnArrivalThatIsDraggedOntoTheWatchedStepCrossesTheBoundary) {
    openLesson("not alone");
    ASSERT_TRUE(observes("under the boundary"));
    QWidget* sketch = one("batchSketch");
    QApplication::processEvents();
    const int middle = sketch->height() / 2;
    QTest::mousePress(sketch, Qt::LeftButton, {}, {sketch->width() - 2, middle});
    EXPECT_THAT(textOf("observation"), HasSubstr("under the boundary"));
    QTest::mouseMove(sketch, {sketch->width() * 9 / 16, middle});
    QTest::mouseRelease(sketch, Qt::LeftButton, {}, {sketch->width() * 9 / 16, middle});
    EXPECT_THAT(textOf("observation"), HasSubstr("reaches the boundary"));
    QTest::keyClick(sketch, Qt::Key_Right);
    EXPECT_THAT(textOf("observation"), HasSubstr("under the boundary"));
}

TEST_F(Lessons, GoFromTheCalculatorThroughARealSumToTheCureAndTheCache) {
    openLesson("order matters");
    EXPECT_THAT(cells(), testing::IsSupersetOf({"100 + 0.4 → 100", "1.2 + 100 → 101"}));
    openLesson("One real sum");
    ASSERT_EQ(cells().size(), 12);
    EXPECT_NE(cells().at(2), cells().at(6)) << "the orders";
    EXPECT_NE(cells().at(3), cells().at(7)) << "the totals";
    openLesson("last bits");
    EXPECT_NE(one("bits")->accessibleDescription(), "0 of 32 bits differ");
    openLesson("The cure");
    EXPECT_THAT(cells().mid(4), testing::ElementsAre("with invariant kernels", testing::_, "1", "1"));
    openLesson("Even when you are alone");
    EXPECT_EQ(all("forkFigure").size(), 1);
}

TEST_F(Lessons, TellAnyTracedRecordingAndSaveItAsAPage) {
    openFile(fixture("format-3/trace.neartie"));
    click("tellAsLesson");
    openLesson("last bits");
    dialogs.file = folder / "lesson.html";
    click("saveLesson");
    ASSERT_TRUE(eventually([&] { return textOf("notice").starts_with("Saved the lesson"); })) << textOf("notice");
    EXPECT_THAT(readFile(dialogs.file), HasSubstr("The last bits"));

    const int told = one<QListWidget>("lessons")->count();
    click("builtInLessons");
    EXPECT_TRUE(eventually([&] { return one<QListWidget>("lessons")->count() > told; }));
}

TEST_F(Lessons, DriftFlipsARealNearTieAndBf16MakesItExact) {
    openLesson("A near-tie");
    ASSERT_TRUE(observes("The winner holds"));
    const QString before = one("answerLines")->accessibleDescription();
    QTest::keyClick(one("driftSlider"), Qt::Key_End);
    EXPECT_THAT(textOf("observation"), HasSubstr("the answer forks"));
    EXPECT_NE(one("answerLines")->accessibleDescription(), before);
    toggle("bf16");
    bool tied = false;
    for (int step = 0; step < 150 && !tied; ++step) {
        QTest::keyClick(one("driftSlider"), Qt::Key_Left);
        tied = textOf("observation").starts_with("An exact tie");
    }
    EXPECT_TRUE(tied);
}

TEST_F(Lessons, AWiderBatchDiffersUntilItIsInvariant) {
    openLesson("small server");
    ASSERT_TRUE(observes("of 8 copies have different bits"));
    QTest::keyClick(one("copies"), Qt::Key_Home);
    ASSERT_TRUE(observes("Alone, it repeats"));
    QTest::keyClick(one("copies"), Qt::Key_End);
    ASSERT_TRUE(observes("of 12 copies have different bits"));
    toggle("invariant");
    EXPECT_TRUE(observes("All 12 copies match"));
}

TEST_F(Lessons, EqualTextRoundingAndABugLookDifferent) {
    openLesson("or a bug");
    ASSERT_TRUE(observes("Same tokens, different logprobs"));
    toggle("rounding");
    ASSERT_TRUE(observes("consistent with rounding"));
    toggle("realBug");
    ASSERT_TRUE(observes("A confident token was replaced"));
    click("explore");
    ASSERT_TRUE(reaches(Page::Results));
    EXPECT_TRUE(selection().results()->findings.cure);
}

} // namespace
} // namespace neartie::test
