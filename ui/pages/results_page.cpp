#include "pages/results_page.h"

#include "base/text.h"
#include "kit/strings.h"
#include "lessons/story.h"
#include "model/command_line.h"
#include "pages/detail_tabs.h"
#include "pages/pane_filler.h"
#include "pages/view_sharing.h"
#include "search/exploration.h"
#include "search/pairs_to_trace.h"
#include "views/answer_tabs.h"
#include "views/inspector.h"
#include "views/pair_view.h"
#include "views/state_grid.h"
#include "views/summary_view.h"
#include "views/token_actions.h"
#include "views/trace_view.h"
#include "views/verdict_banner.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QSplitter>
#include <QToolButton>

#include <QStackedWidget>
#include <QTabBar>
#include <algorithm>

namespace neartie::ui {
namespace {

/// The launched arm that does not repeat: the one that the verdict is about, or else the first.
std::optional<ArmId> armToCure(const Results& results) {
    const auto suits = [&results](ArmId arm) {
        return !results.findings.arms[arm].isTrial && results.findings.arms[arm].verdict == Verdict::Differs &&
               results.recording.study.arms[arm].launched();
    };
    if (const auto lead = results.findings.leadArm; lead && suits(*lead))
        return lead;
    for (const ArmId arm : results.recording.study.armIds())
        if (suits(arm))
            return arm;
    return std::nullopt;
}

} // namespace

ResultsPage::ResultsPage(Selection& selection, Dialogs& dialogs)
    : m_selection(selection), m_sharing(new ViewSharing(selection, dialogs, this)),
      m_exchange(new ExchangeView(selection)), m_trace(new TraceView(selection, dialogs)),
      m_tabs(new DetailTabs(selection, *m_sharing, m_trace, m_exchange)), m_filler(new PaneFiller(this)),
      m_parts(new QTabBar) {
    auto* banner = new VerdictBanner;
    auto* summary = new SummaryView(selection);
    m_sharing->add(summary->findings(), "findings", [this] { return shown(m_selection.results()->text.headline); });
    auto* stack = new QStackedWidget;
    stack->setObjectName("resultsStack");
    stack->addWidget(summary);
    stack->addWidget(makeViews());
    m_parts->setObjectName("resultsParts");
    m_parts->setAccessibleName(tr("Parts of the results"));
    m_parts->setUsesScrollButtons(false);
    m_parts->setDrawBase(false);
    m_parts->addTab(tr("Summary"));
    m_parts->addTab(tr("Views"));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(6);
    column->addWidget(banner);
    column->addLayout(makeActions());
    column->addWidget(stack, 1);
    column->addWidget(makeFooter());

    connect(m_parts, &QTabBar::currentChanged, this, [stack](int index) {
        stack->setCurrentIndex(index);
        stack->currentWidget()->setFocus();
    });
    connect(summary, &SummaryView::viewRequested, this, [this](const QString& view) {
        // The trace view follows the selection, which may have another trace than the one that the line is of.
        if (const Findings& findings = m_selection.results()->findings; view == "trace" && findings.leadTrace) {
            const auto [a, b] = findings.traces[*findings.leadTrace].answers;
            m_selection.selectPair(a, b);
        }
        showView(view, !view.isEmpty());
    });
    connect(&selection, &Selection::resultsChanged, this, [this, banner] {
        banner->setResults(*m_selection.results());
        m_filler->fill(nullptr);
        m_parts->setCurrentIndex(0);
    });
    addAction(tr("Summary, or the views"), QKeySequence("Ctrl+I"), this,
              [this] { m_parts->setCurrentIndex(1 - m_parts->currentIndex()); });
    addAction(tr("Fill the window with this view"), QKeySequence("Ctrl+Shift+F"), m_filler, &PaneFiller::toggleFocused);
    addAction(tr("Tree of all answers"), QKeySequence("Ctrl+G"), this, [this] { showView("branches"); });
    addAction(tr("Near-ties"), QKeySequence("Ctrl+L"), this, [this] { showView("near-ties"); });
    setFocusProxy(m_parts);
}

void ResultsPage::showView(const QString& view, bool fillsWindow) {
    m_parts->setCurrentIndex(1);
    m_filler->fill(fillsWindow ? m_tabs : nullptr);
    if (!view.isEmpty())
        m_tabs->bringForward(view.toStdString());
}

QWidget* ResultsPage::makeViews() {
    auto* pair = new PairView(m_selection);
    pair->addTools(this, m_filler->add(pair, "fillPair"));
    m_sharing->add(pair, "streams", [this] { return m_selection.summary() + " " + m_selection.describe(); });
    m_tabs->addTool(m_filler->add(m_tabs, "fillTabs"));
    QSplitter* top = splitterOf("resultsPair", Qt::Horizontal, pair, 66, makeInspector(pair), 34);
    QSplitter* bottom = splitterOf("resultsTabs", Qt::Horizontal, m_tabs, 74, makeSide(), 26);
    QSplitter* all = splitterOf("resultsRows", Qt::Vertical, top, 50, bottom, 50);
    all->setFocusProxy(pair);
    return all;
}

QLayout* ResultsPage::makeActions() {
    auto* copy = button(tr("Copy image"), "copyImage");
    copy->setToolTip(tr("Copy one card that tells the finding, with the selected pair (Ctrl+Shift+C)"));
    auto* save = button(tr("Export…"), "export");
    auto* follow = button({}, "followAdvice", true);
    connect(copy, &QPushButton::clicked, this, &ResultsPage::copyImageRequested);
    connect(save, &QPushButton::clicked, this, &ResultsPage::exportRequested);
    connect(follow, &QPushButton::clicked, this, &ResultsPage::adviceRequested);
    connect(&m_selection, &Selection::resultsChanged, this, [this, save, follow] {
        const Results& results = *m_selection.results();
        follow->setText(buttonTextOf(results));
        follow->setHidden(follow->text().isEmpty() || results.findings.advice.action == Advice::Action::Export);
        save->setVisible(results.file != nullptr);
    });
    auto* row = new QHBoxLayout;
    row->setSpacing(4);
    row->addWidget(m_parts);
    row->addStretch();
    // Before there are results, all of these at once would only raise the least width of the window.
    for (QWidget* action : makeRecordingActions() + makeReplyActions()) {
        row->addWidget(action);
        action->hide();
    }
    for (QWidget* action : {copy, save, follow})
        row->addWidget(action);
    return row;
}

QList<QWidget*> ResultsPage::makeRecordingActions() {
    auto* ask = button(tr("Ask again"), "openBench");
    auto* add = button(tr("Add arm"), "addSuggestedArm");
    QPushButton* trace = makeTraceButton();
    auto* cure = button(tr("Find a cure…"), "findCure");
    auto* tell = button(tr("As a lesson"), "tellAsLesson");
    tell->setToolTip(tr("Tell this recording step by step, for a beginner"));
    connect(ask, &QPushButton::clicked, this, [this] { emit benchRequested({}); });
    connect(add, &QPushButton::clicked, this, &ResultsPage::addArmRequested);
    connect(cure, &QPushButton::clicked, this,
            [this] { emit investigateRequested(armToCure(*m_selection.results()).value_or(ControlArm)); });
    connect(tell, &QPushButton::clicked, this, &ResultsPage::lessonRequested);
    connect(&m_selection, &Selection::resultsChanged, this, [=, this] {
        const Results& results = *m_selection.results();
        const bool hasServer = !results.recording.saved && !results.recording.merged;
        const std::string obstacle = obstacleToExploring(results.recording.study);
        ask->setEnabled(obstacle.empty());
        ask->setToolTip(plainTip(obstacle.empty() ? tr("Open the bench on B's request, to change it and ask again")
                                                  : tr("Not here, because %1.").arg(shown(obstacle))));
        const std::vector<std::string>& words = results.findings.advice.switches;
        add->setToolTip(plainTip(words.empty()
                                     ? tr("Measure one more arm")
                                     : tr("Measure one more arm, which adds %1").arg(shown(joinCommand(words)))));
        const auto unsteady = armToCure(results);
        cure->setEnabled(unsteady.has_value());
        cure->setToolTip(plainTip(
            unsteady ? tr("Investigate %1, to find the switches that make it repeat").arg(results.armName(*unsteady))
                     : tr("For an arm that Neartie launches and that does not repeat")));
        for (QWidget* action : {ask, add, trace})
            action->setVisible(hasServer);
        cure->setVisible(hasServer && results.findings.advice.action != Advice::Action::UseCure);
        tell->setVisible(obstacleToTelling(results.findings).empty());
    });
    return {ask, add, trace, cure, tell};
}

QPushButton* ResultsPage::makeTraceButton() {
    auto* trace = button(tr("Trace"), "tracePair");
    const auto isTraced = [this] {
        return traceWithOriginOf(m_selection.results()->findings, {m_selection.id(0), m_selection.id(1)}).has_value();
    };
    connect(trace, &QPushButton::clicked, this, [this, isTraced] {
        if (isTraced())
            showView("trace", true);
        else
            emit traceRequested({m_selection.id(0), m_selection.id(1)});
    });
    connect(&m_selection, &Selection::pairChanged, this, [this, trace, isTraced] {
        if (isTraced()) {
            trace->setEnabled(true);
            return trace->setToolTip(tr("Show the trace of A and B"));
        }
        const Results& results = *m_selection.results();
        const QString obstacle =
            !m_selection.pair().comparison.differs() ? tr("these two answers do not differ")
            : !results.resumable                     ? tr("a bundle's commands are masked. Use the recording")
                                 : shown(obstacleToTracing(results.recording, {m_selection.id(0), m_selection.id(1)}));
        trace->setEnabled(obstacle.isEmpty());
        trace->setToolTip(
            plainTip(obstacle.isEmpty()
                         ? tr("Run A and B again with a tracer in the server, to find the operator where they part")
                         : tr("Cannot trace, because %1.").arg(obstacle)));
    });
    return trace;
}

void ResultsPage::showTraceOf(const Pair& asked) {
    const Results& results = *m_selection.results();
    for (const TraceId id : results.recording.traces.ids())
        if (const auto [a, b] = results.findings.traces[id].answers;
            results.recording.traces[id].asked == std::array{asked.a, asked.b})
            m_selection.selectPair(a, b);
    showView("trace");
}

QList<QWidget*> ResultsPage::makeReplyActions() {
    auto* again = button(tr("Start over"), "startOver");
    again->setToolTip(tr("A dropped reply joins these. This forgets them."));
    connect(again, &QPushButton::clicked, this, &ResultsPage::startOverRequested);
    auto* study = button(tr("Study these rows"), "studyRows", true);
    study->setToolTip(tr("Set up a study of the prompts whose answers differ"));
    connect(study, &QPushButton::clicked, this,
            [this] { emit studyRequested(studyOfDifferingRows(*m_selection.results()).value()); });
    connect(&m_selection, &Selection::resultsChanged, this, [this, again, study] {
        study->setVisible(studyOfDifferingRows(*m_selection.results()).has_value());
        again->setVisible(m_selection.results()->folder != nullptr);
    });
    return {again, study};
}

QWidget* ResultsPage::makeSide() {
    auto* prompts = new QComboBox;
    prompts->setObjectName("promptChoice");
    prompts->setAccessibleName(tr("Prompt"));
    prompts->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(prompts, &QComboBox::activated, this, [this](int index) { m_selection.selectPrompt(PromptId{index}); });
    connect(&m_selection, &Selection::resultsChanged, this, [this, prompts] {
        prompts->clear();
        for (const Prompt& prompt : m_selection.results()->recording.study.prompts)
            prompts->addItem(QString::number(prompts->count()) + ". " + promptName(prompt, 60));
        prompts->setVisible(prompts->count() > 1);
    });
    connect(&m_selection, &Selection::pairChanged, this,
            [this, prompts] { prompts->setCurrentIndex(m_selection.prompt()); });

    auto* card = new Card;
    auto* title = new QHBoxLayout;
    Label* name = heading(tr("Every answer"));
    name->elide();
    title->addWidget(name, 1);
    title->addWidget(m_filler->add(card, "fillStates"));
    card->column()->addLayout(title);
    card->column()->addWidget(prompts);
    auto* grid = new StateGrid(m_selection);
    card->column()->addWidget(grid, 1);
    m_sharing->add(grid, "states", [this] {
        return tr("Every answer to prompt %1, by arm, probe and width. One letter: the same to the bit. s1 is the first start, and a gap parts rounds.")
            .arg(m_selection.prompt());
    });
    auto* key =
        new Label(tr("One letter, one output · s1: start 1 · gap: next round · a¹: a changed request"), Tone::Muted);
    key->setFont(scaledFont(font(), 0.85));
    key->elide();
    card->column()->addWidget(key);
    auto* more = new Label(
        tr("Drop another reply to add it to these. Click a letter to show that reply as B, or Shift+click as A."),
        Tone::Muted);
    card->column()->addWidget(more);
    connect(&m_selection, &Selection::resultsChanged, this, [this, more, key] {
        more->setVisible(m_selection.results()->folder != nullptr);
        key->setVisible(!m_selection.results()->recording.saved);
    });
    return card;
}

QWidget* ResultsPage::makeInspector(QWidget* streams) {
    auto* inspector = new Inspector(m_selection);
    inspector->addTool(m_filler->add(inspector, "fillInspector"));
    m_sharing->add(inspector, "position",
                   [this] { return tr("Position %1. ").arg(m_selection.position()) + m_selection.describe(); });
    QToolButton* raw = toolButton(tr("Raw"), "showRaw", tr("Show the request and the reply (Ctrl+U)"));
    QToolButton* curl = toolButton(tr("curl"), "copyCurl", tr("Copy B's request as a curl command (Ctrl+Shift+U)"));
    QAction* showRaw =
        inspector->addAction(tr("Raw request and reply"), QKeySequence("Ctrl+U"), this, [this] { showView("raw"); });
    QAction* copyCurl = inspector->addAction(tr("Copy B's request as curl"), QKeySequence("Ctrl+Shift+U"), this,
                                             [this] { m_exchange->copyAsCurl(1); });
    addActions({showRaw, copyCurl});
    connect(raw, &QToolButton::clicked, showRaw, &QAction::trigger);
    connect(curl, &QToolButton::clicked, copyCurl, &QAction::trigger);
    QBoxLayout* row =
        addTokenActions(streams, m_selection, [this](const std::string& words) { emit benchRequested(words); });
    row->addWidget(raw);
    row->addWidget(curl);
    inspector->column()->addLayout(row);
    connect(&m_selection, &Selection::resultsChanged, this, [this, raw, curl, showRaw, copyCurl] {
        const bool recorded =
            m_selection.results()->file && !m_selection.empty() && !m_selection.results()->recording.saved;
        raw->setVisible(recorded);
        curl->setVisible(recorded);
        showRaw->setEnabled(recorded);
        copyCurl->setEnabled(recorded);
    });
    return inspector;
}

void ResultsPage::showKeys(const QPoint& place) {
    auto* menu = new QMenu(this);
    menu->setObjectName("keysMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(actions());
    menu->addSeparator();
    for (const QString& line :
         {tr("Next, previous difference\tAlt+Down, Alt+Up"), tr("Fork, first bit\tCtrl+D, Ctrl+B"),
          tr("States: step B, step A\tLeft, Right; with Shift"), tr("States: add an answer\tCtrl+click, Space"),
          tr("Plots: step, zoom, reset\tLeft, Right; +, -; 0"), tr("Any view: copy or save\tRight-click, Menu")})
        menu->addAction(line)->setEnabled(false);
    menu->popup(place - QPoint(menu->sizeHint().width(), menu->sizeHint().height()));
}

QWidget* ResultsPage::makeFooter() {
    auto* footer = new QWidget;
    footer->setFont(scaledFont(font(), 0.88));
    auto* source = new Label({}, Tone::Muted);
    source->elide();
    const QString hint = tr("Right-click a view to copy or save it");
    auto* news = new Label(hint, Tone::Muted);
    news->setObjectName("viewNews");
    news->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    news->elide();
    QToolButton* keys = toolButton(tr("Keys"), "resultKeys", tr("The keys of this page (Ctrl+K)"));
    connect(keys, &QToolButton::clicked, this, [this, keys] { showKeys(keys->mapToGlobal(keys->rect().topRight())); });
    footer->addAction(tr("Keys"), QKeySequence("Ctrl+K"), keys, &QToolButton::click);
    auto* row = new QHBoxLayout(footer);
    row->setContentsMargins(4, 0, 0, 0);
    row->addWidget(source, 3);
    row->addWidget(news, 1);
    row->addWidget(keys);
    const auto tell = [news](const QString& text, Tone tone) {
        news->setText(text);
        news->setTone(tone);
    };
    connect(m_sharing, &ViewSharing::told, this, tell);
    connect(m_exchange, &ExchangeView::told, this, tell);
    connect(m_trace, &TraceView::told, this, tell);
    connect(&m_selection, &Selection::pairChanged, this, [tell, hint] { tell(hint, Tone::Muted); });
    connect(&m_selection, &Selection::resultsChanged, this,
            [this, source] { source->setText(shown(provenanceOf(m_selection.results()->recording))); });
    return footer;
}

} // namespace neartie::ui
