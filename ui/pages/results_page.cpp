#include "pages/results_page.h"

#include "base/text.h"
#include "kit/strings.h"
#include "model/command_line.h"
#include "pages/detail_tabs.h"
#include "pages/view_sharing.h"
#include "search/pairs_to_trace.h"
#include "views/answer_tabs.h"
#include "views/findings_view.h"
#include "views/inspector.h"
#include "views/pair_view.h"
#include "views/state_grid.h"
#include "views/trace_view.h"
#include "views/verdict_banner.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QSplitter>
#include <QToolButton>

#include <algorithm>

namespace neartie::ui {
namespace {

/// Two parts that share their room in this proportion.
QSplitter* shared(const char* name, Qt::Orientation orientation, QWidget* first, int firstShare, QWidget* second,
                  int secondShare) {
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes({firstShare * 100, secondShare * 100});
    return splitter;
}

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
      m_tabs(new DetailTabs(selection, *m_sharing, m_trace, m_exchange)) {
    addActions(m_tabs->actions());
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(8);
    column->addWidget(makeBanner());
    QWidget* side = makeSide();
    auto* pair = new PairView(selection);
    pair->addTools(this);
    m_sharing->add(pair, "streams", [this] { return m_selection.summary() + " " + m_selection.describe(); });
    QSplitter* top = shared("resultsPair", Qt::Horizontal, pair, 68, makeInspector(), 32);
    QSplitter* right = shared("resultsDetails", Qt::Vertical, top, 57, m_tabs, 43);
    column->addWidget(shared("resultsSide", Qt::Horizontal, side, 28, right, 72), 1);
    column->addWidget(makeFooter());
    setFocusProxy(pair);
}

QWidget* ResultsPage::makeBanner() {
    auto* banner = new VerdictBanner;
    auto* add = button(tr("Add arm"), "addSuggestedArm");
    banner->actionGrid()->addWidget(add, 0, 0);
    auto* copy = button(tr("Copy image"), "copyImage");
    auto* save = button(tr("Export…"), "export");
    auto* follow = button({}, "followAdvice", true);
    banner->actionGrid()->addWidget(follow, 2, 0, 1, 3);
    connect(follow, &QPushButton::clicked, this, &ResultsPage::adviceRequested);
    auto* cure = button(tr("Find a cure…"), "findCure");
    QPushButton* trace = makeTraceButton();
    banner->actionGrid()->addWidget(trace, 0, 1);
    banner->actionGrid()->addWidget(cure, 0, 2);
    banner->actionGrid()->addWidget(save, 1, 0);
    banner->actionGrid()->addWidget(copy, 1, 1, 1, 2);
    connect(cure, &QPushButton::clicked, this,
            [this] { emit investigateRequested(armToCure(*m_selection.results()).value_or(ControlArm)); });
    connect(add, &QPushButton::clicked, this, &ResultsPage::addArmRequested);
    connect(copy, &QPushButton::clicked, this, &ResultsPage::copyImageRequested);
    connect(save, &QPushButton::clicked, this, &ResultsPage::exportRequested);
    connect(&m_selection, &Selection::resultsChanged, this, [this, banner, add, cure, follow] {
        const Results& results = *m_selection.results();
        banner->setResults(results);
        follow->setText(buttonTextOf(results));
        follow->setHidden(follow->text().isEmpty());
        const std::vector<std::string>& words = results.findings.advice.switches;
        add->setToolTip(plainTip(words.empty()
                                     ? tr("Measure one more arm")
                                     : tr("Measure one more arm, which adds %1").arg(shown(joinCommand(words)))));
        const auto unsteady = armToCure(results);
        cure->setEnabled(unsteady.has_value());
        cure->setToolTip(plainTip(
            unsteady ? tr("Investigate %1, to find the switches that make it repeat").arg(results.armName(*unsteady))
                     : tr("For an arm that Neartie launches and that does not repeat")));
    });
    connect(&m_selection, &Selection::resultsChanged, save,
            [this, save] { save->setVisible(m_selection.results()->file != nullptr); });
    addReplyActions(banner, {cure, add, trace});
    return banner;
}

QPushButton* ResultsPage::makeTraceButton() {
    auto* trace = button(tr("Trace"), "tracePair");
    connect(trace, &QPushButton::clicked, this, [this] {
        emit traceRequested({m_selection.id(0), m_selection.id(1)});
    });
    connect(&m_selection, &Selection::pairChanged, this, [this, trace] {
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
    m_tabs->bringForward(m_trace);
}

void ResultsPage::addReplyActions(VerdictBanner* banner, const QList<QWidget*>& forRecordings) {
    auto* again = button(tr("Start over"), "startOver");
    again->setToolTip(tr("A dropped reply joins these. This forgets them."));
    banner->actionGrid()->addWidget(again, 3, 0);
    connect(again, &QPushButton::clicked, this, &ResultsPage::startOverRequested);
    auto* study = button(tr("Study these rows"), "studyRows", true);
    study->setToolTip(tr("Set up a study of the prompts whose answers differ"));
    banner->actionGrid()->addWidget(study, 3, 1, 1, 2);
    // Before there are results, this row would only raise the least height of the window.
    again->hide();
    study->hide();
    connect(study, &QPushButton::clicked, this,
            [this] { emit studyRequested(studyOfDifferingRows(*m_selection.results()).value()); });
    connect(&m_selection, &Selection::resultsChanged, this, [this, again, study, forRecordings] {
        study->setVisible(studyOfDifferingRows(*m_selection.results()).has_value());
        const bool replies = m_selection.results()->recording.saved.has_value();
        again->setVisible(m_selection.results()->folder != nullptr);
        for (QWidget* action : forRecordings)
            action->setHidden(replies || m_selection.results()->recording.merged);
    });
}

QWidget* ResultsPage::makeSide() {
    auto* findings = new FindingsView(&m_selection);
    auto* prompts = new QComboBox;
    prompts->setObjectName("promptChoice");
    prompts->setAccessibleName(tr("Prompt"));
    prompts->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(prompts, &QComboBox::activated, this, [this](int index) { m_selection.selectPrompt(PromptId{index}); });
    connect(&m_selection, &Selection::resultsChanged, this, [this, findings, prompts] {
        findings->setResults(*m_selection.results());
        prompts->clear();
        for (const Prompt& prompt : m_selection.results()->recording.study.prompts)
            prompts->addItem(QString::number(prompts->count()) + ". " + promptName(prompt, 60));
        prompts->setVisible(prompts->count() > 1);
    });
    connect(&m_selection, &Selection::pairChanged, this,
            [this, prompts] { prompts->setCurrentIndex(m_selection.prompt()); });

    auto* hint = new Label(tr("one letter, one output"), Tone::Muted);
    hint->setFont(scaledFont(font(), 0.85));
    hint->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    hint->elide();
    auto* statesTitle = new QHBoxLayout;
    statesTitle->addWidget(heading(tr("Every answer")));
    statesTitle->addWidget(hint, 1);
    auto* card = new Card;
    Label* title = heading(tr("Findings"));
    connect(&m_selection, &Selection::resultsChanged, this, [this, title, findings] {
        for (QWidget* part : QList<QWidget*>{title, findings})
            part->setHidden(m_selection.results()->recording.saved.has_value());
    });
    card->column()->addWidget(title);
    card->column()->addWidget(findings);
    card->column()->addSpacing(6);
    card->column()->addLayout(statesTitle);
    card->column()->addWidget(prompts);
    auto* grid = new StateGrid(m_selection);
    card->column()->addWidget(grid, 1);
    m_sharing->add(findings, "findings", [this] { return shown(m_selection.results()->text.headline); });
    m_sharing->add(grid, "states", [this] {
        return tr("Every answer to prompt %1, by arm, probe and width. One letter: the same to the bit. s1 is the first start, and a gap parts rounds.")
            .arg(m_selection.prompt());
    });
    auto* key = new Label(tr("s1: start 1 · gap: next round · a¹: a changed request"), Tone::Muted);
    key->setFont(hint->font());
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

QWidget* ResultsPage::makeInspector() {
    auto* inspector = new Inspector(m_selection);
    m_sharing->add(inspector, "position",
                   [this] { return tr("Position %1. ").arg(m_selection.position()) + m_selection.describe(); });
    QToolButton* raw =
        toolButton(tr("Raw request and reply"), "showRaw", tr("Show the request and the reply (Ctrl+U)"));
    QToolButton* curl =
        toolButton(tr("Copy as curl"), "copyCurl", tr("Copy B's request as a curl command (Ctrl+Shift+U)"));
    QAction* showRaw = inspector->addAction(tr("Raw request and reply"), QKeySequence("Ctrl+U"), this,
                                            [this] { m_tabs->bringForward(m_exchange); });
    QAction* copyCurl = inspector->addAction(tr("Copy B's request as curl"), QKeySequence("Ctrl+Shift+U"), this,
                                             [this] { m_exchange->copyAsCurl(1); });
    addActions({showRaw, copyCurl});
    connect(raw, &QToolButton::clicked, showRaw, &QAction::trigger);
    connect(curl, &QToolButton::clicked, copyCurl, &QAction::trigger);
    auto* row = new QHBoxLayout;
    row->setSpacing(4);
    row->addWidget(raw);
    row->addWidget(curl);
    row->addStretch();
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
            [this, source] { source->setText(provenance(*m_selection.results())); });
    return footer;
}

} // namespace neartie::ui
