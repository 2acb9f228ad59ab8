#include "views/cure_view.h"

#include "base/text.h"
#include "kit/strings.h"
#include "report/investigation_sections.h"

#include <utility>

namespace neartie::ui {
namespace {

Tone toneOfOutcome(TrialResult::Outcome outcome) {
    return outcome == TrialResult::Outcome::Gone      ? Tone::Agrees
           : outcome == TrialResult::Outcome::Remains ? Tone::Differs
                                                      : Tone::Muted;
}

} // namespace

CureView::CureView(Selection& selection)
    : TableStack(selection, {"trials", "cases"}, tr("No cause has been shrunk, and no switch has been tried.")) {
    connect(&selection, &Selection::resultsChanged, this, [this, &selection] {
        hideTables();
        if (const Results& results = *selection.results(); results.findings.investigation) {
            showTrials(results);
            showCases(results);
        }
    });
}

void CureView::showTrials(const Results& results) {
    const Section section = trialsSection(results.findings, results.text);
    if (section.tables.empty())
        return;
    const std::vector<std::string>& header = section.tables.front().header;
    TableModel::Table table = reportTable(section.tables.front());
    for (TableModel::Item& item : table.rows.front())
        item.clearestPair = results.findings.arms.front().clearestPair;
    for (std::size_t row = 1; const Trial& trial : results.findings.investigation.value().trials) {
        for (std::size_t column = 0; TableModel::Item & item : table.rows.at(row++)) {
            item.clearestPair = results.findings.arms[trial.arm].clearestPair;
            if (const auto result = trial.byFactor.find(header.at(column++)); result != trial.byFactor.end())
                item.tone = toneOfOutcome(result->second.outcome);
        }
    }
    std::vector<std::string> notes = section.items;
    notes.insert(notes.begin(), results.text.investigation.cureDetail);
    notes.push_back(section.footnote);
    fill("trials", shown(section.title), std::move(table), shownLines(join(notes, "\n")).trimmed());
}

void CureView::showCases(const Results& results) {
    const Section section = casesSection(results.recording, results.findings);
    if (section.tables.empty())
        return;
    TableModel::Table table = reportTable(section.tables.front());
    for (std::size_t row = 0; const MinimalCase& found : results.findings.investigation.value().cases)
        for (TableModel::Item& item : table.rows.at(row++))
            item.clearestPair = found.example;
    fill("cases", shown(section.title), std::move(table), shown(section.footnote));
}

} // namespace neartie::ui
