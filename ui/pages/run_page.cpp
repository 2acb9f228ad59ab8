#include "pages/run_page.h"

#include "base/text.h"
#include "engines/engine.h"
#include "kit/strings.h"
#include "pages/pane_filler.h"
#include "running/live_copies.h"
#include "running/server_logs.h"
#include "running/step_bars.h"
#include "running/timeline.h"
#include "views/branch_view.h"
#include "views/findings_view.h"
#include "wording/pair_text.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>

#include <utility>

namespace neartie::ui {

RunPage::RunPage(LiveRun& run)
    : m_run(run), m_title(new Label), m_stage(new Label), m_left(new Label({}, Tone::Muted)),
      m_where(new Label({}, Tone::Muted)), m_round(new Label), m_prompt(new Label({}, Tone::Muted)),
      m_headline(new Label), m_detail(new Label), m_bar(new QProgressBar), m_steps(new StepBars),
      m_explore(button(tr("Explore so far"), "exploreSoFar")), m_again(button(tr("Run again"), "runAgain")),
      m_stop(button(tr("Stop"), "stopRun")), m_armColumn(new QVBoxLayout), m_logs(new ServerLogs),
      m_timeline(new Timeline), m_copies(new LiveCopies), m_findings(new FindingsView(nullptr)) {
    QSplitter* right = splitterOf("runRows", Qt::Vertical, makeRound(), 55,
                                  splitterOf("runColumns", Qt::Horizontal, makeTree(), 55, m_logs, 45), 45);
    auto* body = new QHBoxLayout;
    body->addWidget(makeSide());
    body->addWidget(right, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(8);
    column->addWidget(makeProgress());
    column->addLayout(body, 1);

    connect(&run, &LiveRun::started, this, &RunPage::begin);
    connect(&run, &LiveRun::recordingCreated, this,
            [this](const Path& path) { m_where->setText(tr("Recording: %1").arg(fromPath(path))); });
    connect(&run, &LiveRun::armsChanged, this, [this](const std::vector<Arm>& arms) {
        while (m_arms.size() < arms.size())
            addArm(arms[m_arms.size()]);
    });
    connect(&run, &LiveRun::serverChanged, this, &RunPage::showServer);
    connect(&run, &LiveRun::logged, m_logs, &ServerLogs::append);
    connect(&run, &LiveRun::progressed, this, &RunPage::showProgress);
    connect(&run, &LiveRun::streamed, this, &RunPage::showRound);
    connect(&run, &LiveRun::analysed, this, &RunPage::showSoFar);
    connect(&run, &LiveRun::stopping, this, [this] {
        m_title->setText(tr("Stopping. What was measured is kept."));
        m_stop->setEnabled(false);
    });
    connect(&run, &LiveRun::ended, this, &RunPage::end);
}

// The tree refers to the selection, so it must be destroyed first.
RunPage::~RunPage() {
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* RunPage::makeTree() {
    auto* tree = new BranchView(m_soFar);
    tree->setObjectName("liveTree");
    auto* summary = new Label({}, Tone::Muted);
    summary->elide();
    connect(tree, &BranchView::treeChanged, summary,
            [tree, summary] { summary->setText(tree->accessibleDescription()); });
    connect(&m_run, &LiveRun::started, tree, [tree] { tree->setTree({}); });
    // It is grown at once, because the view's own worker would leave it empty for a moment after every round.
    connect(&m_soFar, &Selection::pairChanged, tree, [this, tree] {
        if (const ResultsPtr& results = m_soFar.results(); !m_soFar.empty())
            tree->setTree(branchesOf(results->recording,
                                     answersLike(results->recording, results->findings, m_soFar.id(1), std::nullopt)));
    });
    auto* title = new QHBoxLayout;
    title->addWidget(heading(tr("Tree of answers")));
    title->addWidget(summary, 1);
    auto* card = new Card(8);
    title->addWidget((new PaneFiller(this))->add(card, "fillLiveTree"));
    card->column()->addLayout(title);
    card->column()->addWidget(tree, 1);
    return card;
}

void RunPage::offerSkipping() {
    const ResultsPtr& results = m_soFar.results();
    const bool hasCause = m_run.running() && m_explore->isEnabled() && results->findings.investigation &&
                          !results->findings.investigation->toCure.empty() && m_run.study().arms.front().launched();
    for (const auto& [step, skip] : m_skips)
        skip->setVisible(hasCause && m_step < step &&
                         (step != Step::Trace || tracerOf(results->findings.arms.front().engine) != Tracer::None));
}

QWidget* RunPage::makeProgress() {
    m_title->setFont(scaledFont(font(), 1.35, true));
    m_title->elide();
    m_stage->elide();
    m_where->elide(Qt::ElideMiddle);
    m_where->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_left->setWordWrap(false);
    m_bar->setAccessibleName(tr("Progress"));
    m_bar->setTextVisible(false);
    m_bar->setFixedHeight(8);
    m_stop->setToolTip("Esc");
    m_again->setToolTip(tr("Measure everything anew, into another recording"));
    connect(m_stop, &QPushButton::clicked, &m_run, &LiveRun::stop);
    m_explore->setToolTip(tr("Look through the results while the run goes on"));
    connect(m_explore, &QPushButton::clicked, this, &RunPage::exploreRequested);
    connect(m_again, &QPushButton::clicked, this, &RunPage::runRequested);
    auto* title = new QHBoxLayout;
    title->addWidget(m_title, 1);
    title->addWidget(m_where, 1);
    title->addSpacing(8);
    title->addWidget(m_explore);
    title->addWidget(m_again);
    title->addWidget(m_stop);
    auto* stage = new QHBoxLayout;
    stage->addWidget(m_stage, 1);
    stage->addWidget(m_left);
    for (const Step step : {Step::Cure, Step::Trace}) {
        QPushButton* skip = m_skips[step] =
            button(tr("Skip to %1").arg(shown(nameOf(step))), step == Step::Cure ? "skipToCure" : "skipToTrace");
        skip->setToolTip(tr("End the steps before it, and keep what they have found"));
        skip->hide();
        stage->addWidget(skip);
        connect(skip, &QPushButton::clicked, this, [this, step] {
            m_run.skipTo(m_step = step);
            offerSkipping();
        });
    }
    auto* card = new Card(12);
    card->column()->addLayout(title);
    card->column()->addWidget(m_bar);
    card->column()->addWidget(m_steps);
    card->column()->addLayout(stage);
    card->column()->addWidget(m_timeline);
    return card;
}

QWidget* RunPage::makeSide() {
    m_headline->setObjectName("soFar");
    m_detail->setObjectName("causeSoFar");
    m_headline->setFont(scaledFont(font(), 1.1, true));
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(heading(tr("Arms")));
    column->addLayout(m_armColumn);
    column->addSpacing(12);
    column->addWidget(heading(tr("Verdict so far")));
    column->addWidget(m_headline);
    m_detail->limitLines(6);
    column->addWidget(m_detail);
    column->addWidget(m_findings);
    column->addStretch(1);
    auto* card = new Card(12);
    card->setFixedWidth(21 * fontMetrics().height());
    card->column()->addWidget(scrolled(content));
    return card;
}

QWidget* RunPage::makeRound() {
    m_round->setFont(scaledFont(font(), 1, true));
    m_round->elide();
    m_prompt->elide();
    auto* title = new QHBoxLayout;
    title->addWidget(m_role = heading(tr("Current round")));
    title->addWidget(m_round, 1);
    auto* card = new Card(12);
    card->column()->addLayout(title);
    card->column()->addWidget(m_prompt);
    card->column()->addWidget(m_copies, 1);
    return card;
}

void RunPage::addArm(const Arm& arm) {
    const auto id = idAt<ArmId>(m_arms.size());
    const ArmRow& row = m_arms.emplace_back(ArmRow{arm, new QWidget, new Label, new Label({}, Tone::Muted)});
    auto* name = new Label(shown(arm.name));
    name->setFont(scaledFont(font(), 1, true));
    name->elide();
    row.state->setObjectName("serverState");
    row.state->setWordWrap(false);
    row.detail->setObjectName("serverDetail");
    row.detail->setMinimumWidth(100);
    auto* grid = new QGridLayout(row.widget);
    grid->setContentsMargins(0, 2, 0, 2);
    grid->setVerticalSpacing(2);
    grid->addWidget(new ArmMark(id), 0, 0);
    grid->addWidget(name, 0, 1);
    grid->addWidget(row.state, 0, 2);
    grid->addWidget(row.detail, 1, 1, 1, 2);
    grid->setColumnStretch(1, 1);
    m_armColumn->addWidget(row.widget);
    m_logs->addArm(arm);
    m_timeline->addArm(arm);
    // An arm that the recording has already is never started, so it would seem to wait for ever.
    if (m_run.resumes())
        row.detail->setText(tr("Starts that are recorded already are kept."));
    else
        showServer(id, 0, ServerState::Waiting, {});
}

void RunPage::begin() {
    for (const ArmRow& row : std::exchange(m_arms, {}))
        delete row.widget;
    m_logs->clear();
    m_timeline->clear();
    m_steps->clear();
    m_title->setText((m_run.request().trace           ? tr("Tracing a pair of %1")
                      : m_run.request().investigation ? tr("Investigating %1")
                                                      : tr("Running %1"))
                         .arg(shown(m_run.study().name)));
    for (Label* label : {m_where, m_round, m_prompt})
        label->clear();
    m_headline->setText(m_run.request().trace ? tr("A trace changes no verdict.") : tr("Nothing measured yet."));
    m_headline->setTone(Tone::Muted);
    m_detail->say({});
    m_findings->hide();
    m_copies->clear();
    m_step = Step::Find;
    m_role->setText(tr("Current round"));
    showProgress({.stage = "Preparing"});
    m_explore->setEnabled(false);
    m_again->setEnabled(false);
    m_stop->setEnabled(true);
}

void RunPage::showServer(ArmId arm, int pass, ServerState state, const QString& detail) {
    ArmRow& row = m_arms.at(arm);
    const bool failed = state == ServerState::Failed;
    const bool idle = state == ServerState::Waiting || state == ServerState::Stopped;
    const QString start = m_run.request().investigation || m_run.request().trace || row.arm.isTrial()
                              ? tr("start %1").arg(pass + 1)
                              : tr("start %1 of %2").arg(pass + 1).arg(m_run.study().startsFor(row.arm));
    // An error ends with the server's log, which has a place of its own.
    const QString line = detail.isEmpty() ? start : start + ", " + detail.section('\n', 0, 0);
    row.underway.erase(pass);
    if (!idle && !failed)
        row.underway[pass] =
            QString("%1: %2%3").arg(start, shown(nameOf(state)), detail.isEmpty() ? "" : " (" + detail + ")");
    // Slurm can run several starts of an arm at once, and then each has a line.
    QStringList lines;
    for (const auto& each : row.underway)
        lines << each.second;
    row.detail->setText(row.arm.slurm && !failed && !lines.isEmpty() ? lines.join('\n') : line);
    row.detail->setTone(failed ? Tone::Differs : Tone::Muted);
    if (idle && !lines.isEmpty())
        return;
    row.state->setText((failed ? "⚠ " : idle ? "○ " : "● ") + shown(nameOf(state)));
    row.state->setTone(failed                        ? Tone::Differs
                       : idle                        ? Tone::Muted
                       : state == ServerState::Ready ? Tone::Agrees
                                                     : Tone::Doubt);
    // There can be dozens of trials, and the timeline shows those that are over.
    row.widget->setHidden(row.arm.isTrial() && idle);
    if (failed || state == ServerState::Starting)
        m_logs->bringForward(arm);
}

void RunPage::showProgress(const Progress& progress) {
    m_stage->setText(shown(progress.stage));
    m_bar->setRange(0, static_cast<int>(progress.roundsPlanned));
    m_bar->setValue(static_cast<int>(std::min(progress.roundsDone, progress.roundsPlanned)));
    const bool investigates = progress.step || m_run.request().investigation;
    m_bar->setHidden(investigates);
    m_steps->setVisible(investigates);
    m_stop->setText(investigates ? tr("Good enough, stop here") : tr("Stop"));
    if (progress.step) {
        m_steps->setProgress(*progress.step);
        m_step = std::max(m_step, progress.step->step);
        offerSkipping();
    }
    QString left;
    if (progress.roundsPlanned > 0)
        left = tr("%1 of %2").arg(shown(grouped(progress.roundsDone)), shown(counted(progress.roundsPlanned, "round")));
    else if (progress.step)
        left = shown(counted(progress.roundsDone, "round"));
    if (progress.secondsLeft > 0)
        left += (progress.step ? tr(", at most %1 left") : tr(", about %1 left"))
                    .arg(shown(duration(*progress.secondsLeft)));
    m_left->setText(left);
    m_timeline->setSecondsLeft((progress.step ? progress.step->secondsLeft : progress.secondsLeft).value_or(0));
}

void RunPage::nameRound(const QString& role, const LiveRound& round) {
    m_role->setText(role);
    m_round->setText(shown(m_arms.at(round.arm).arm.name + ": " + round.title));
    m_prompt->setText(shown(shortened(round.prompt, 400)));
}

void RunPage::showRound(const LiveUpdate& live) {
    nameRound(tr("Current round"), live.round);
    m_copies->apply(live);
    m_timeline->update();
}

void RunPage::showSoFar(const ResultsPtr& results) {
    m_timeline->setResults(*results);
    if (!m_run.running())
        m_steps->end(results->findings.complete);
    if (results->recording.answers.empty())
        return;
    m_explore->setEnabled(m_run.running());
    m_headline->setText(shown(results->text.headline));
    m_headline->setTone(lookOf(results->findings.verdict).tone);
    m_detail->say(sentence(results->text.cause + " " + results->text.howOften));
    m_soFar.setResults(results);
    offerSkipping();
    m_findings->setResults(*results);
    m_findings->show();
}

void RunPage::end() {
    m_title->setText((m_run.request().trace           ? tr("The trace of %1 has ended")
                      : m_run.request().investigation ? tr("The investigation of %1 has ended")
                                                      : tr("The run of %1 has ended"))
                         .arg(shown(m_run.study().name)));
    m_left->setText(m_left->text().section(", ", 0, 0));
    m_bar->setMaximum(std::max(m_bar->maximum(), 1));
    m_timeline->setSecondsLeft({});
    m_role->setText(tr("Last round"));
    if (const LiveRound* forked = m_copies->showLastFork())
        nameRound(tr("Last round with a fork"), *forked);
    m_explore->setEnabled(false);
    offerSkipping();
    m_again->setEnabled(!m_run.request().trace);
    m_stop->setEnabled(false);
}

} // namespace neartie::ui
