#include "views/arms_view.h"

#include "base/text.h"
#include "kit/strings.h"
#include "report/comparison_sections.h"

#include <QBoxLayout>
#include <QScrollArea>

#include <utility>

namespace neartie::ui {

ArmsView::ArmsView(Selection& selection)
    : m_warnings(new Label({}, Tone::Doubt)), m_empty(new Label(tr("Nothing was measured."), Tone::Muted)) {
    auto* content = new QWidget;
    auto* parts = new QVBoxLayout(content);
    parts->setContentsMargins(4, 8, 4, 4);
    parts->setSpacing(12);
    parts->addWidget(m_empty);
    m_warnings->setObjectName("comparisonWarnings");
    for (const char* name : {"sweep", "comparisons", "starts", "timings"}) {
        const Part part{new QWidget, heading({}), new RowTable(name, name), new Label};
        part.table->follow(selection);
        part.table->fitRows(12);
        part.words->setFont(scaledFont(font(), 0.94));
        auto* column = new QVBoxLayout(part.widget);
        column->setContentsMargins(0, 0, 0, 0);
        column->setSpacing(3);
        column->addWidget(part.title);
        column->addWidget(part.table);
        column->addWidget(part.words);
        parts->addWidget(part.widget);
        m_parts[name] = part;
    }
    m_parts.at("comparisons").widget->layout()->addWidget(m_warnings);
    parts->addStretch();
    auto* whole = new QVBoxLayout(this);
    whole->setContentsMargins(0, 0, 0, 0);
    whole->addWidget(scrolled(content));
    connect(&selection, &Selection::resultsChanged, this, [this, &selection] { refresh(*selection.results()); });
}

void ArmsView::fill(const std::string& name, const QString& title, TableModel::Table table, const QString& words) {
    const auto found = m_parts.find(name);
    if (found == m_parts.end() || table.rows.empty())
        return;
    const Part& part = found->second;
    part.title->setText(title);
    part.table->setAccessibleName(title);
    part.table->setTable(std::move(table));
    part.words->say(words);
    part.widget->show();
    m_empty->hide();
}

void ArmsView::refresh(const Results& results) {
    for (const auto& part : m_parts)
        part.second.widget->hide();
    m_empty->show();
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
