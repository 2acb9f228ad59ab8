#include "pages/detail_tabs.h"

#include "base/text.h"
#include "kit/glossary.h"
#include "kit/strings.h"
#include "pages/view_sharing.h"
#include "plots/arm_plots.h"
#include "plots/dispersion_plot.h"
#include "plots/drift_plot.h"
#include "plots/quality_plots.h"
#include "plots/survival_plot.h"
#include "report/terminal.h"
#include "views/answer_tabs.h"
#include "views/branch_view.h"
#include "views/findings_view.h"
#include "views/kernel_map_view.h"
#include "views/log_view.h"
#include "views/report_view.h"
#include "views/trace_figure.h"
#include "views/trace_view.h"
#include "wording/map_text.h"

#include <QAction>
#include <QBoxLayout>
#include <QListWidget>
#include <QScrollArea>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>

#include <algorithm>

namespace neartie::ui {
namespace {

/// Whether the verdict rests on a comparison of arms, and not on the widths within one arm.
bool verdictComparesArms(const Results& results) {
    const auto& pair = results.findings.clearestPair;
    const bool permuted =
        std::ranges::any_of(results.findings.comparisons, [](const ArmComparison& each) { return each.p.has_value(); });
    return permuted || !results.findings.sweep.empty() || (pair && results.armOf(pair->a) != results.armOf(pair->b));
}

bool hasQuality(const Findings& findings) {
    return std::ranges::any_of(findings.comparisons,
                               [](const ArmComparison& each) { return each.quality && each.quality->shift; });
}

const char* firstTabOf(const Results& results) {
    if (results.findings.mismatch)
        return "mismatch";
    if (results.recording.saved)
        return results.recording.study.prompts.size() > 1 ? "rows" : "drift";
    if (results.findings.leadTrace && !results.findings.investigation)
        return "trace";
    if (results.findings.map && !results.findings.investigation)
        return "kernels";
    if (hasQuality(results.findings) && results.findings.arms.front().probe(probe::Quality) != nullptr)
        return "quality";
    if (verdictComparesArms(results))
        return "arms";
    if (const auto& found = results.findings.investigation; found && found->cases.size() + found->trials.size() > 0)
        return "cure";
    if (!results.findings.clearestPair)
        return "notes";
    // Dispersion plots only these two probes. If another probe found the difference, the plot would show none.
    const bool plotted = std::ranges::any_of(results.findings.arms, [](const ArmFindings& arm) {
        return std::ranges::any_of(arm.cells, [](const Cell& cell) {
            return (cell.probe == probe::Repeat || cell.probe == probe::Width) && !cell.differing.empty();
        });
    });
    return plotted || results.findings.verdict != Verdict::Differs ? "dispersion" : "drift";
}

} // namespace

DetailTabs::DetailTabs(Selection& selection, ViewSharing& sharing, TraceView* trace, QWidget* exchange)
    : Card(6), m_selection(selection), m_sharing(sharing), m_questions(new QListWidget), m_tabs(new QTabWidget) {
    m_questions->setObjectName("detailQuestions");
    m_questions->setAccessibleName(tr("Questions about the results"));
    m_questions->setFrameShape(QFrame::NoFrame);
    m_questions->setSpacing(3);
    m_tabs->setObjectName("details");
    m_tabs->setAccessibleName(tr("Details"));
    m_tabs->setDocumentMode(true);
    m_tabs->tabBar()->setExpanding(false);
    addViews(trace, exchange);
    m_questions->setFixedWidth(m_questions->sizeHintForColumn(0) + 14);
    auto* row = new QHBoxLayout;
    row->addWidget(m_questions);
    row->addWidget(m_tabs, 1);
    column()->setContentsMargins(6, 4, 8, 6);
    column()->addLayout(row);

    QToolButton* share = toolButton(tr("Save ▾"), "shareView", tr("Copy or save this view"));
    auto* corner = new QWidget;
    m_tools = new QHBoxLayout(corner);
    m_tools->setContentsMargins(0, 0, 0, 3);
    m_tools->setSpacing(2);
    m_tools->addWidget(share);
    m_tabs->setCornerWidget(corner);
    connect(share, &QToolButton::clicked, this, [this, share] {
        m_sharing.popUp(m_tabs->currentWidget(), share->mapToGlobal(share->rect().bottomLeft()));
    });
    connect(m_questions, &QListWidget::currentRowChanged, this, &DetailTabs::showTabsOfQuestion);
    connect(&selection, &Selection::resultsChanged, this, &DetailTabs::followResults);
}

void DetailTabs::addViews(TraceView* trace, QWidget* exchange) {
    m_questions->addItem(tr("Where do they part?"));
    addView(makeReportView(m_selection, Section::Topic::Rows), "rows", tr("Rows"),
            tr("The rows that differ, or each framework's measure of the mismatch"));
    addView(new DriftPlot(m_selection), "drift", tr("Drift"), tr("Drift and margin along the answer"));
    addView(makeBranchesTab(m_selection), "branches", tr("Tree"),
            tr("Every whole answer to one request, with counts on the branches"));
    addView(new SurvivalPlot(m_selection), "forks", tr("Forks"), tr("Where answers first fork"));
    addView(new NearTiesView(m_selection), "near-ties", tr("Near-ties"), tr("An answer's near-ties, closest first"));
    m_questions->addItem(tr("What moves them?"));
    addView(new DispersionPlot(m_selection), "dispersion", tr("Dispersion"), tr("Dispersion by width and arm"));
    addView(new SweepPlot(m_selection), "sweep", tr("Sweep"), tr("How far the answers move at each value"));
    addView(makeReportView(m_selection, Section::Topic::ByCell), "cells", tr("Cells"),
            tr("The numbers for each arm, probe, prompt and width"));
    m_questions->addItem(tr("Why, and what cures it?"));
    addView(makeReportView(m_selection, Section::Topic::Cure), "cure", tr("Cure"),
            tr("What each switch cures, and the smallest cases"));
    addView(trace, "trace", tr("Trace"), tr("The operator that gave the first different bit"));
    for (TraceFigure* picture : trace->figures())
        m_sharing.add(picture, picture->objectName(), [picture] { return picture->caption(); });
    auto* kernels = new KernelMapView;
    connect(&m_selection, &Selection::resultsChanged, kernels,
            [this, kernels] { kernels->setResults(m_selection.results()); });
    auto* explained = new QWidget;
    auto* column = new QVBoxLayout(explained);
    column->addWidget(kernels);
    column->addWidget(new Label(CaptionOfKernelMap, Tone::Muted));
    column->addStretch();
    addView(scrolled(explained), "kernels", tr("Kernels"),
            tr("The numbers of rows at which each operator's bits change"));
    m_sharing.add(kernels, "kernels", [kernels] { return kernels->caption(); });

    m_questions->addItem(tr("Does it matter?"));
    addView(new QualityPlot(m_selection), "quality", tr("Quality"),
            tr("How far each arm lies from the control, beside the control's own noise"));
    addView(makeReportView(m_selection, Section::Topic::Arms), "arms", tr("Arms"),
            tr("The arms, set against each other"));
    addView(new NoisePlot(m_selection), "noise", tr("Noise"), tr("Each arm against the control's noise"));
    addView(new MismatchPlot(m_selection), "mismatch", tr("Mismatch"),
            tr("Where in the sequence the two sets of logprobs part"));
    addView(makeReportView(m_selection, Section::Topic::ToPost), "tables", tr("Tables"),
            tr("Tables to post. Right-click to copy one as Markdown"));
    m_questions->addItem(tr("What was recorded?"));
    addView(new TextView("notes", tr("Notes")), "notes", tr("Notes"), tr("Every finding, note and error"));
    addView(exchange, "raw", tr("Raw"), tr("An answer's request and reply"));
    addView(new LogView(m_selection), "log", tr("Log"), tr("The log of the start that gave B"));
}

void DetailTabs::addView(QWidget* view, const char* stem, const QString& title, const QString& words) {
    m_views[stem] = {view, m_questions->count() - 1};
    m_tabs->setTabToolTip(m_tabs->addTab(view, title), plainTip((words + ".\n\n" + meaningsIn(title)).trimmed()));
    if (view->accessibleName().isEmpty())
        view->setAccessibleName(words);
    const bool ofAnswer = dynamic_cast<AnswerTab*>(view) != nullptr;
    m_sharing.add(view, stem, [this, view, words, ofAnswer] {
        const auto* plot = qobject_cast<Plot*>(view);
        return plot != nullptr ? plot->caption()
                               : words + ". " + (ofAnswer ? m_selection.describe() : view->accessibleDescription());
    });
}

void DetailTabs::addTool(QWidget* tool) {
    m_tools->addWidget(tool);
}

void DetailTabs::bringForward(const std::string& stem) {
    if (const View& view = m_views.at(stem); view.applies) {
        m_questions->setCurrentRow(view.question);
        showTabsOfQuestion();
        m_tabs->setCurrentWidget(view.widget);
    }
}

void DetailTabs::followResults() {
    const Results& results = *m_selection.results();
    const Findings& findings = results.findings;
    const auto tab = [this](const char* stem) { return m_tabs->indexOf(m_views.at(stem).widget); };
    std::size_t errors = results.recording.error.empty() ? 0 : 1;
    for (const ArmText& arm : results.text.arms)
        errors += arm.errors.size();
    // What has a tab of its own is left out.
    Document notes = results.document;
    std::erase_if(notes.sections, [](const Section& section) { return section.topic != Section::Topic::Other; });
    static_cast<TextView*>(m_views.at("notes").widget)
        ->setPlainText(shownLines(toTerminal(notes, {.columns = 10'000})));
    m_tabs->setTabText(tab("notes"), errors == 0 ? tr("Notes") : tr("Notes ⚠ %1").arg(shown(counted(errors, "error"))));
    const Labels& labels = m_selection.labels();
    m_tabs->setTabText(tab("drift"), labels.driftTitle);
    m_tabs->setTabToolTip(tab("drift"), plainTip(labels.driftPlotTip + "\n\n" + meaningsIn(labels.driftTitle)));
    m_tabs->setTabText(tab("rows"), findings.mismatch                                           ? tr("Metrics")
                                    : results.recording.saved && results.recording.saved->turns ? tr("Turns")
                                                                                                : tr("Rows"));

    const bool measured = !results.recording.saved;
    const auto hasSections = [&](Section::Topic topic) {
        return std::ranges::count(results.document.sections, topic, &Section::topic) > 0;
    };
    const std::map<std::string, bool> applies{
        {"dispersion", measured},
        {"arms", hasSections(Section::Topic::Arms)},
        {"tables", hasSections(Section::Topic::ToPost)},
        {"cells", hasSections(Section::Topic::ByCell)},
        {"raw", results.file != nullptr},
        {"log", results.file != nullptr && measured},
        {"branches", labels.sequential},
        {"forks", measured && labels.sequential},
        {"near-ties", !traitsOf(m_selection.kind()).hasInputs},
        {"cure", hasSections(Section::Topic::Cure)},
        {"trace", findings.leadTrace.has_value()},
        {"kernels", findings.map && !findings.map->operators.empty()},
        {"quality", hasQuality(findings)},
        {"rows", hasSections(Section::Topic::Rows)},
        {"mismatch", !MismatchPlot::mismatchesOf(results).empty()},
        {"sweep", !findings.sweep.empty()},
        {"noise",
         std::ranges::any_of(findings.comparisons, [](const ArmComparison& each) { return each.effect.has_value(); })}};
    for (const auto& [stem, holds] : applies)
        m_views.at(stem).applies = holds;
    for (int row = 0; row < m_questions->count(); ++row)
        m_questions->setRowHidden(row, std::ranges::none_of(m_views, [row](const auto& each) {
                                      return each.second.question == row && each.second.applies;
                                  }));
    const char* first = firstTabOf(results);
    bringForward(m_views.at(first).applies ? first : "drift");
}

void DetailTabs::showTabsOfQuestion() {
    int first = m_tabs->count();
    for (const auto& [stem, each] : m_views) {
        const bool visible = each.applies && each.question == m_questions->currentRow();
        m_tabs->setTabVisible(m_tabs->indexOf(each.widget), visible);
        first = visible ? std::min(first, m_tabs->indexOf(each.widget)) : first;
    }
    m_tabs->setCurrentIndex(first);
    // Qt 6.4 drops a pending layout of the tabs if setTabVisible changes nothing. Setting the icon size forces one.
    m_tabs->tabBar()->setIconSize(m_tabs->tabBar()->iconSize());
}

} // namespace neartie::ui
