#include "views/arms_view.h"

#include "base/text.h"
#include "kit/strings.h"
#include "report/comparison_sections.h"

#include "report/quality_sections.h"
#include <utility>

namespace neartie::ui {

ArmsView::ArmsView(Selection& selection)
    : TableStack(selection, {"sweep", "comparisons", "quality", "accuracy", "starts", "timings"},
                 tr("Nothing was measured.")),
      m_warnings(new Label({}, Tone::Doubt)) {
    m_warnings->setObjectName("comparisonWarnings");
    addBelow("comparisons", m_warnings);
    connect(&selection, &Selection::resultsChanged, this, [this, &selection] { refresh(*selection.results()); });
}

void ArmsView::refresh(const Results& results) {
    hideTables();
    QStringList summaries;
    QStringList warnings;
    for (const ArmComparison& comparison : results.findings.comparisons) {
        const ComparisonText& said = results.text.comparisons.at(comparison.arm);
        for (const std::string& warning : said.warnings)
            warnings << "⚠ " + results.armName(comparison.arm) + ": " + shown(warning);
        summaries << results.armName(comparison.arm) + ": " + shown(said.result);
    }
    fill("comparisons", tr("Against the control"), comparisonsTable(results), summaries.join('\n'));
    m_warnings->say(warnings.join('\n'));
    const Section quality = qualitySection(results.findings);
    for (const Table& table : quality.tables)
        fill(table.name, table.name == "quality" ? shown(quality.title) : tr("Right answers"), reportTable(table),
             table.name == "quality" ? shown(quality.footnote) : QString());
    for (const Section& section : comparisonSections(results.recording, results.findings, results.text)) {
        for (const Table& source : section.tables) {
            TableModel::Table table = reportTable(source);
            for (std::size_t step = 0; source.name == "sweep" && step < table.rows.size(); ++step)
                for (TableModel::Item& item : table.rows[step])
                    item.clearestPair = results.findings.sweep.at(step).clearestPair;
            fill(source.name, shown(section.title), std::move(table),
                 shown(join(section.paragraphs, " ") + " " + section.footnote).trimmed());
        }
    }
}

} // namespace neartie::ui
