#include "ui/window_fixture.h"

#include "plots/plot.h"
#include "support/paths.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTableView>
#include <gmock/gmock.h>

namespace neartie::test {

TEST_F(Window, OpensOnQualityWhereAClickShowsTheWorstPositionAndCopiesATable) {
    ASSERT_NO_FATAL_FAILURE(openStudy(R"(probes = ["quality"]
starts = 1
rounds = 2
prompts = ["Tell me about the lighthouse keeper", "Hello"]
request.max_tokens = 16
[[arm]]
command = "neartie-lab --port {port}"
[[arm]]
name = "bf16"
command = "neartie-lab --port {port} --bf16-logits"
)"));
    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    auto* plot = one<ui::Plot>("qualityPlot");
    QApplication::processEvents();
    const Quality& quality = selection().results()->findings.comparisons.at(0).quality.value();
    // The control's points come before the arm's.
    const int point = static_cast<int>(quality.controlUnderLoad.value().prompts.size()) + 1;
    QTest::mouseClick(plot->findChild<QWidget*>(), Qt::LeftButton, {}, plot->placeOf(point).value());
    const Pair worst = quality.shift->prompts.at(1).worst;
    EXPECT_EQ(selection().id(1), worst.b);
    EXPECT_EQ(selection().position(), worst.position);

    openTab("Tables");
    click("shareView");
    for (QAction* action : one<QMenu>("viewMenu")->actions())
        if (action->text().contains("Each prompt") && action->text().endsWith("Markdown"))
            action->trigger();
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                testing::ContainsRegex(R"(\| bf16 \| all prompts .* of 2 identical)"));
}

TEST_F(Window, ComparesTwoEvaluationsAndMakesAStudyOfTheRowsThatDiffer) {
    const Path runs = sourceFolder() / "tests/fixtures/runs";
    drop({runs / "samples_sums_a.jsonl", runs / "samples_sums_b.jsonl"});
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    clickRow(one<QTableView>("rows"), 1);
    EXPECT_EQ(selection().prompt(), 3);
    EXPECT_EQ(selection().position(), 9);
    click("studyRows");
    ASSERT_TRUE(reaches(Page::Setup));
    EXPECT_TRUE(one<QPlainTextEdit>("prompt")->toPlainText().startsWith("Q: Oars"));
    EXPECT_EQ(ui::studyOfDifferingRows(*selection().results()).value().prompts.size(), 2U);
}

TEST_F(Window, OpensATrainersDumpByItselfAtItsLargestMismatch) {
    drop({sourceFolder() / "tests/fixtures/rollouts/train_data_step1.jsonl"});
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
    EXPECT_EQ(selection().prompt(), 1);
    EXPECT_EQ(selection().position(), 5);
    EXPECT_FALSE(one<ui::Plot>("mismatchPlot")->empty());
}

} // namespace neartie::test
