#include "pages/bench_page.h"

#include "base/text.h"
#include "bench/bench_controls.h"
#include "bench/try_strip.h"
#include "kit/strings.h"
#include "model/continuation.h"
#include "pages/pane_filler.h"
#include "pages/view_sharing.h"
#include "plots/dispersion_plot.h"
#include "runner/server_log.h"
#include "views/inspector.h"
#include "views/pair_view.h"
#include "views/token_actions.h"
#include "wording/try_text.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QSplitter>
#include <QToolButton>

namespace neartie::ui {

BenchPage::BenchPage(LiveBench& bench, Dialogs& dialogs)
    : m_bench(bench), m_controls(new BenchControls), m_sharing(new ViewSharing(m_selection, dialogs, this)),
      m_filler(new PaneFiller(this)), m_strip(new TryStrip), m_outcome(new Label), m_server(new Label({}, Tone::Muted)),
      m_failure(new Label({}, Tone::Differs)), m_confirm(button(tr("Confirm this"), "confirmTry")),
      m_copy(button(tr("Copy image"), "copyTry")), m_edit(button(tr("Edit the command…"), "editBench")) {
    m_confirm->setToolTip(tr("A try is exploration. This measures its settings properly, into a recording of its own"));
    m_copy->setToolTip(tr("Copy one card that tells of this try (Ctrl+Shift+C)"));
    for (QPushButton* each : {m_confirm, m_copy})
        m_controls->promptRow()->addWidget(each, 0, Qt::AlignTop);
    m_failure->setObjectName("benchFailure");
    m_failure->limitLines(6);
    m_failure->setMinimumWidth(100);
    auto* failure = new QHBoxLayout;
    failure->addWidget(m_failure, 1);
    failure->addWidget(m_edit, 0, Qt::AlignTop);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(6);
    column->addWidget(m_controls);
    column->addLayout(makeStatus());
    column->addLayout(failure);
    column->addWidget(makeViews(), 1);
    setFocusProxy(m_controls);
    addAction(tr("Fill the window with this view"), QKeySequence("Ctrl+Shift+F"), m_filler, &PaneFiller::toggleFocused);

    connect(m_controls, &BenchControls::askRequested, this, [this] { ask(m_controls->settings()); });
    connect(m_confirm, &QPushButton::clicked, this,
            [this] { emit confirmRequested(tryAt(m_strip->currentRow())->settings); });
    connect(m_copy, &QPushButton::clicked, this, &BenchPage::copyImageRequested);
    connect(m_edit, &QPushButton::clicked, this, &BenchPage::editRequested);
    connect(&bench, &LiveBench::triesChanged, this, &BenchPage::showTries);
    connect(&bench, &LiveBench::serverChanged, this, &BenchPage::showServer);
    connect(&bench, &LiveBench::opened, this, [this] {
        m_controls->setLaunched(m_bench.source().study.arms.at(m_bench.source().arm).launched());
        if (!m_bench.isWarm())
            showServer(ServerState::Stopped, {});
    });
}

// The views refer to the selection, so they must be destroyed first.
BenchPage::~BenchPage() {
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QLayout* BenchPage::makeStatus() {
    m_outcome->setObjectName("tryOutcome");
    m_outcome->setFont(scaledFont(font(), 1.15, true));
    m_outcome->elide();
    m_server->setObjectName("benchServer");
    m_server->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_server->elide();
    QToolButton* stop = toolButton(tr("Stop it"), "restBench", tr("Stop the server. The next try starts it again"));
    connect(stop, &QToolButton::clicked, &m_bench, &LiveBench::rest);
    connect(&m_bench, &LiveBench::activityChanged, stop, [this, stop] { stop->setVisible(m_bench.isWarm()); });
    auto* row = new QHBoxLayout;
    row->setContentsMargins(4, 0, 0, 0);
    row->addWidget(m_outcome, 3);
    row->addWidget(m_server, 2);
    row->addWidget(stop);
    stop->hide();
    return row;
}

QWidget* BenchPage::makeViews() {
    auto* pair = new PairView(m_selection);
    pair->addTools(this, m_filler->add(pair, "fillPair"));
    m_sharing->add(pair, "streams", [this] { return m_selection.summary() + " " + m_selection.describe(); });
    auto* inspector = new Inspector(m_selection);
    inspector->addTool(m_filler->add(inspector, "fillInspector"));
    inspector->column()->addLayout(addTokenActions(pair, m_selection, [this](const std::string& words) {
        const Study& study = m_selection.results()->recording.study;
        BenchSettings settings = m_controls->settings();
        settings.prompt = withAnswerBegun(study.prompts[m_selection.answer(m_selection.activeSide()).prompt], words,
                                          study.request.chat);
        ask(settings);
    }));
    auto* plot = new DispersionPlot(m_selection);
    m_sharing->add(plot, "dispersion", [plot] { return plot->caption(); });
    auto* plotted = new Card(6);
    auto* title = new QHBoxLayout;
    title->addWidget(heading(tr("Dispersion")), 1);
    title->addWidget(m_filler->add(plotted, "fillPlot"));
    plotted->column()->addLayout(title);
    plotted->column()->addWidget(plot, 1);
    return splitterOf("benchRows", Qt::Vertical, splitterOf("benchPair", Qt::Horizontal, pair, 66, inspector, 34), 60,
                      splitterOf("benchTries", Qt::Horizontal, makeStrip(), 50, plotted, 50), 40);
}

QWidget* BenchPage::makeStrip() {
    auto* card = new Card(6);
    auto* hint = new Label(tr("Click to show one. Shift+click to set it against the one on show."), Tone::Muted);
    hint->setFont(scaledFont(font(), 0.88));
    hint->elide();
    auto* title = new QHBoxLayout;
    title->addWidget(heading(tr("Tries")));
    title->addWidget(hint, 1);
    title->addWidget(m_filler->add(card, "fillTries"));
    card->column()->addLayout(title);
    card->column()->addWidget(m_strip, 1);
    connect(m_strip, &TryStrip::chosen, this, [this](int place) {
        showTry(place);
        if (const Try* chosen = tryAt(place))
            m_controls->setSettings(chosen->settings);
    });
    connect(m_strip, &TryStrip::compared, this, &BenchPage::compareWith);
    return card;
}

void BenchPage::setSettings(const BenchSettings& settings) {
    m_controls->setSettings(settings);
}

const Try* BenchPage::tryAt(int place) const {
    const std::vector<Try>& tries = m_bench.tries().found.tries;
    return place >= 0 && place < std::ssize(tries) ? &tries[place] : nullptr;
}

std::optional<CardContent> BenchPage::card() const {
    return tryAt(m_strip->currentRow()) == nullptr
               ? std::nullopt
               : std::optional(
                     cardOfTry(m_bench.tries().results->recording, m_bench.tries().found, m_strip->currentRow()));
}

void BenchPage::ask(const BenchSettings& settings) {
    m_controls->setSettings(settings);
    m_outcome->setTone(Tone::Muted);
    if (trim(settings.prompt.text).empty() && settings.prompt.messages.empty())
        return m_outcome->setText(tr("Type a prompt first."));
    emit askRequested(settings);
    m_isAwaitingTry = m_bench.isAsking();
    if (m_isAwaitingTry)
        m_outcome->setText(tr("Asking…"));
}

void BenchPage::showTries() {
    const TriesResults& tries = m_bench.tries();
    const bool isSameTry = m_strip->count() > 0 && m_strip->count() == std::ssize(tries.found.tries);
    // As when the server stops: the user keeps what they are looking at.
    if (isSameTry && !m_isAwaitingTry && !tries.results->isArriving &&
        m_selection.results()->recording.answers.size() == tries.results->recording.answers.size())
        return;
    const qsizetype position = m_selection.position();
    const bool hasMoved = isSameTry && position != m_openingPosition;
    m_isAwaitingTry = m_bench.isAsking();
    m_strip->setTries(tries.found.tries);
    showTry(m_strip->currentRow());
    if (hasMoved)
        m_selection.setPosition(position);
    if (isSameTry && !m_failure->text().isEmpty()) {
        m_outcome->setText(tr("These settings could not be tried. The answers below are of an earlier try."));
        m_outcome->setTone(Tone::Doubt);
    }
}

void BenchPage::showTry(int place) {
    const Try* shownTry = tryAt(place);
    m_selection.setResults(m_bench.tries().results, shownTry != nullptr ? shownTry->pair : std::nullopt);
    m_openingPosition = m_selection.position();

    const ResultsPtr& results = m_bench.tries().results;
    for (QPushButton* each : {m_confirm, m_copy})
        each->setEnabled(shownTry != nullptr && !results->isArriving);
    if (shownTry == nullptr || results->isArriving) {
        m_outcome->setTone(Tone::Muted);
        return m_outcome->setText(results->isArriving ? tr("Asking…") : tr("Nothing has been tried yet."));
    }
    const VerdictLook look = lookOf(looksLike(*shownTry));
    m_outcome->setText(
        tr("%1 Try %2: %3").arg(look.sign, QString::number(shownTry->number + 1), shown(outcomeOf(*shownTry))));
    m_outcome->setTone(look.tone);
}

void BenchPage::compareWith(int place) {
    const Try* current = tryAt(m_strip->currentRow());
    if (current == nullptr)
        return;
    const Try& other = *tryAt(place);
    m_selection.selectPair(other.pair.value_or(Pair()).b, current->pair.value_or(Pair()).b);
    m_outcome->setText(tr("A is from try %1, and B from try %2.").arg(other.number + 1).arg(current->number + 1));
    m_outcome->setTone(Tone::Plain);
}

void BenchPage::showServer(ServerState state, const QString& detail) {
    const bool isLaunched = m_bench.source().study.arms.at(m_bench.source().arm).launched();
    const bool failed = state == ServerState::Failed;
    m_server->setText(
        !isLaunched ? QString()
        : state == ServerState::Ready
            ? tr("The server is warm, and stops after %1 idle minutes.").arg(LiveBench::UsualIdleTime.count())
        : state == ServerState::Stopped ? tr("The server is not running. Asking starts it.")
                                        : tr("Server: %1").arg(shown(nameOf(state))));
    // Of the log that ends an error, only the lines that give a reason are worth the room.
    QStringList lines = detail.split('\n');
    lines.removeIf([&](const QString& line) { return !detail.startsWith(line) && !tellsOfError(line.toStdString()); });
    m_failure->say(failed ? "⚠ " + lines.join('\n') : QString());
    m_edit->setVisible(failed);
}

} // namespace neartie::ui
