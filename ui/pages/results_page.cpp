#include "pages/results_page.h"

#include "base/resources.h"
#include "base/text.h"
#include "kit/strings.h"
#include "plots/dispersion_plot.h"
#include "plots/drift_plot.h"
#include "study/command_line.h"
#include "views/arms_view.h"
#include "views/findings_view.h"
#include "views/inspector.h"
#include "views/log_view.h"
#include "views/pair_view.h"
#include "views/state_grid.h"
#include "views/verdict_banner.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QSplitter>
#include <QTabWidget>

#include <algorithm>

namespace neartie::ui {
namespace {

/// Two parts that share their room in this proportion.
QSplitter* shared(Qt::Orientation orientation, QWidget* first, int firstShare, QWidget* second, int secondShare) {
    auto* splitter = new QSplitter(orientation);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes({firstShare * 100, secondShare * 100});
    return splitter;
}

/// What was measured, on what. It has no path in it, because pictures of this page get posted.
QString provenance(const Results& results) {
    const Recording& recording = results.recording;
    std::vector<std::string> parts{recording.study.name};
    if (!recording.starts.empty() && !results.replies) {
        const Start& start = recording.starts.front();
        const std::string build = valueOf(start.facts, "Engine version");
        parts.emplace_back(trim(contains(build, start.engine) ? build : start.engine + " " + build));
        parts.push_back(Path(valueOf(start.facts, "Model")).filename().string());
        if (recording.study.arms.at(start.arm).launched())
            for (const char* name : {"GPU", "CPU"})
                parts.push_back(valueOf(start.facts, name));
    }
    parts.push_back(counted(recording.answers.size(), "answer"));
    parts.push_back("Neartie " + (results.replies ? std::string(neartie::version()) : recording.neartieVersion));
    std::erase(parts, "");
    return shown(join(parts, "  ·  "));
}

/// The launched arm that does not repeat: the one that the verdict is about, or else the first.
std::optional<int> armToIsolate(const Results& results) {
    const auto suits = [&results](int arm) {
        return results.findings.arms[arm].verdict == Verdict::Differs && results.recording.study.arms[arm].launched();
    };
    if (const auto lead = results.findings.leadArm; lead && suits(*lead))
        return lead;
    for (int arm = 0; arm < std::ssize(results.findings.arms); ++arm)
        if (suits(arm))
            return arm;
    return std::nullopt;
}

/// The arms tell more than the widths do, if the verdict rests on them.
bool armsTellMost(const Results& results) {
    const auto& telling = results.findings.telling;
    const bool permuted =
        std::ranges::any_of(results.findings.comparisons, [](const ArmComparison& each) { return each.p.has_value(); });
    return permuted || !results.findings.sweep.empty() ||
           (telling && results.armOf(telling->a) != results.armOf(telling->b));
}

} // namespace

ResultsPage::ResultsPage(Selection& selection, Dialogs& dialogs) : m_selection(selection), m_dialogs(dialogs) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(8);
    column->addWidget(makeBanner());
    auto* pair = new PairView(selection);
    QSplitter* top = shared(Qt::Horizontal, pair, 70, new Inspector(selection), 30);
    column->addWidget(shared(Qt::Horizontal, makeSide(), 26, shared(Qt::Vertical, top, 58, makeTabs(), 42), 74), 1);
    column->addWidget(makeFooter());
    setFocusProxy(pair);
}

QWidget* ResultsPage::makeBanner() {
    auto* banner = new VerdictBanner;
    auto* add = button(tr("Add arm"), "addSuggestedArm");
    auto* copy = button(tr("Copy image"), "copyImage");
    auto* save = button(tr("Export…"), "export", true);
    auto* cure = button(tr("Isolate…"), "isolate");
    banner->actionGrid()->addWidget(cure, 0, 0);
    banner->actionGrid()->addWidget(add, 1, 0);
    banner->actionGrid()->addWidget(save, 0, 1);
    banner->actionGrid()->addWidget(copy, 1, 1);
    connect(cure, &QPushButton::clicked, this,
            [this] { emit isolateRequested(armToIsolate(*m_selection.results()).value_or(0)); });
    connect(add, &QPushButton::clicked, this,
            [this] { emit addArmRequested(m_selection.results()->findings.leadArm.value_or(0)); });
    connect(copy, &QPushButton::clicked, this, &ResultsPage::copyImageRequested);
    connect(save, &QPushButton::clicked, this, &ResultsPage::exportRequested);
    connect(&m_selection, &Selection::resultsChanged, this, [this, banner, add, cure] {
        const Results& results = *m_selection.results();
        const auto lead = results.findings.leadArm;
        banner->setFindings(results.findings);
        const bool suggests = lead && !results.findings.arms[*lead].nextSwitches.empty() &&
                              results.recording.study.arms[*lead].launched();
        add->setToolTip(plainTip(suggests ? tr("Measure one more arm, which adds %1")
                                                .arg(shown(joinCommand(results.findings.arms[*lead].nextSwitches)))
                                          : tr("Measure one more arm")));
        const auto unsteady = armToIsolate(results);
        cure->setEnabled(unsteady.has_value());
        cure->setToolTip(plainTip(unsteady ? tr("Find the switches that make %1 repeat").arg(results.armName(*unsteady))
                                           : tr("For an arm that Neartie launches and that does not repeat")));
    });
    addReplyActions(banner, {cure, add, save});
    return banner;
}

void ResultsPage::addReplyActions(VerdictBanner* banner, const QList<QWidget*>& forRecordings) {
    auto* again = button(tr("Start over"), "startOver");
    again->setToolTip(tr("A dropped reply joins these. This forgets them."));
    banner->actionGrid()->addWidget(again, 2, 1);
    connect(again, &QPushButton::clicked, this, &ResultsPage::startOverRequested);
    connect(&m_selection, &Selection::resultsChanged, this, [this, again, forRecordings] {
        const bool replies = m_selection.results()->replies.has_value();
        again->setVisible(replies);
        for (QWidget* action : forRecordings)
            action->setHidden(replies);
    });
}

QWidget* ResultsPage::makeSide() {
    auto* findings = new FindingsView(&m_selection);
    auto* prompts = new QComboBox;
    prompts->setObjectName("promptChoice");
    prompts->setAccessibleName(tr("Prompt"));
    prompts->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(prompts, &QComboBox::activated, &m_selection, &Selection::selectPrompt);
    connect(&m_selection, &Selection::resultsChanged, this, [this, findings, prompts] {
        findings->setResults(*m_selection.results());
        prompts->clear();
        for (const Prompt& prompt : m_selection.results()->recording.study.prompts)
            prompts->addItem(QString::number(prompts->count()) + ". " + shown(shortened(prompt.text, 60)));
        prompts->setVisible(prompts->count() > 1);
    });
    connect(&m_selection, &Selection::pairChanged, this,
            [this, prompts] { prompts->setCurrentIndex(m_selection.prompt()); });

    auto* hint = new Label(tr("one letter: the same to the bit"), Tone::Muted);
    hint->setFont(scaledFont(font(), 0.85));
    hint->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    hint->elide();
    auto* statesTitle = new QHBoxLayout;
    statesTitle->addWidget(heading(tr("States")));
    statesTitle->addWidget(hint, 1);
    auto* card = new Card;
    Label* title = heading(tr("Findings"));
    connect(&m_selection, &Selection::resultsChanged, this, [this, title, findings] {
        for (QWidget* part : QList<QWidget*>{title, findings})
            part->setHidden(m_selection.results()->replies.has_value());
    });
    card->column()->addWidget(title);
    card->column()->addWidget(findings);
    card->column()->addSpacing(6);
    card->column()->addLayout(statesTitle);
    card->column()->addWidget(prompts);
    card->column()->addWidget(new StateGrid(m_selection), 1);
    auto* more = new Label(
        tr("Drop another reply to add it to these. Click a state to show that reply as B, or Shift+click as A."),
        Tone::Muted);
    card->column()->addWidget(more);
    connect(&m_selection, &Selection::resultsChanged, this,
            [this, more] { more->setVisible(m_selection.results()->replies.has_value()); });
    return card;
}

QWidget* ResultsPage::makeTabs() {
    auto* tabs = new QTabWidget;
    auto* notes = new TextView("notes", tr("Notes"));
    tabs->setObjectName("details");
    tabs->setDocumentMode(true);
    tabs->addTab(new DispersionPlot(m_selection), tr("Dispersion by width"));
    auto* drift = new DriftPlot(m_selection);
    tabs->addTab(drift, {});
    auto* arms = new ArmsView(m_selection);
    tabs->addTab(arms, tr("Arms"));
    tabs->addTab(makeCellsView(m_selection), tr("Cells"));
    tabs->addTab(notes, tr("Notes"));
    tabs->addTab(new LogView(m_selection), tr("Log"));
    connect(&m_selection, &Selection::resultsChanged, this, [this, tabs, notes, arms, drift] {
        const Results& results = *m_selection.results();
        std::size_t errors = results.recording.error.empty() ? 0 : 1;
        for (const ArmFindings& arm : results.findings.arms)
            errors += arm.errors.size();
        notes->setPlainText(notesText(results));
        tabs->setTabText(tabs->indexOf(notes),
                         errors == 0 ? tr("Notes") : tr("Notes ⚠ %1").arg(shown(counted(errors, "error"))));
        for (int tab = 0; tab < tabs->count(); ++tab)
            tabs->setTabVisible(tab, !results.replies || tabs->widget(tab) == drift || tabs->widget(tab) == notes);
        tabs->setTabText(tabs->indexOf(drift),
                         m_selection.decisions() ? tr("Move and margin") : tr("Drift and margin"));
        tabs->setCurrentIndex(results.replies            ? tabs->indexOf(drift)
                              : armsTellMost(results)    ? tabs->indexOf(arms)
                              : results.findings.telling ? 0
                                                         : tabs->indexOf(notes));
    });
    auto* card = new Card(6);
    card->column()->setContentsMargins(8, 2, 8, 6);
    card->column()->addWidget(tabs);
    return card;
}

QWidget* ResultsPage::makeFooter() {
    auto* footer = new Label({}, Tone::Muted);
    footer->setFont(scaledFont(font(), 0.88));
    footer->setContentsMargins(4, 0, 4, 0);
    footer->elide();
    connect(&m_selection, &Selection::resultsChanged, this,
            [this, footer] { footer->setText(provenance(*m_selection.results())); });
    return footer;
}

} // namespace neartie::ui
