#include "views/report_views.h"

#include "kit/strings.h"
#include "report/published_tables.h"
#include "report/row_sections.h"

#include <utility>

namespace neartie::ui {

PublishedTablesView::PublishedTablesView(Selection& selection)
    : TableStack(selection, {"by-prompt", "under-load", "first-token", "by-width", "drift-by-length"},
                 tr("Nothing was measured.")) {
    connect(&selection, &Selection::resultsChanged, this, [this, &selection] {
        hideTables();
        for (const Section& section : publishedTables(selection.results()->recording, selection.results()->findings))
            fill(section.tables.front().name, shown(section.title), reportTable(section.tables.front()),
                 shown(section.footnote));
    });
}

RowsView::RowsView(Selection& selection) : TableStack(selection, {"rows", "mismatch"}, tr("Every row is identical.")) {
    connect(&selection, &Selection::resultsChanged, this, [this, &selection] { refresh(*selection.results()); });
}

void RowsView::refresh(const Results& results) {
    hideTables();
    if (!results.replies)
        return;
    std::vector<Pair> pairs;
    const std::optional<SavedMismatch>& mismatch = results.findings.mismatch;
    const Section section =
        mismatch ? mismatchSection(mismatch->figures) : rowsSection(results.recording, results.findings, &pairs);
    for (const Table& source : section.tables) {
        TableModel::Table table = reportTable(source);
        for (std::size_t row = 0; row < pairs.size(); ++row)
            for (TableModel::Item& item : table.rows.at(row))
                item.clearestPair = pairs[row];
        fill(source.name, shown(section.title), std::move(table), shown(section.footnote));
    }
}

} // namespace neartie::ui
