#include "pages/isolate_page.h"

#include "base/text.h"
#include "kit/strings.h"
#include "model/command_line.h"
#include "report/comparison_sections.h"
#include "setup/arm_editor.h"
#include "views/tables.h"
#include "wording/isolation_text.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>

#include <algorithm>

namespace neartie::ui {

IsolatePage::IsolatePage(LiveIsolation& search)
    : m_armColumn(new QVBoxLayout), m_title(new Label), m_origin(new Label({}, Tone::Muted)), m_trying(new Label),
      m_stage(new Label({}, Tone::Muted)), m_headline(new Label), m_summary(new Label), m_result(new Card(12)),
      m_candidates(new QPlainTextEdit), m_bar(new QProgressBar), m_table(new RowTable("trials", tr("Trials"))),
      m_start(button(tr("Start"), "startIsolate", true)), m_stop(button(tr("Stop"), "stopIsolate")),
      m_open(button(tr("Open trial"), "openTrial")), m_add(button(tr("Add as an arm"), "addCure", true)) {
    auto* right = new QVBoxLayout;
    right->addWidget(makeResult());
    right->addWidget(makeTrials(), 1);
    auto* body = new QHBoxLayout;
    body->addWidget(m_inputs = makeInputs(), 2);
    body->addLayout(right, 3);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(8);
    column->addWidget(makeTitle());
    column->addLayout(body, 1);
    setFocusProxy(m_candidates);
    m_stop->setEnabled(false);

    connect(m_stop, &QPushButton::clicked, &search, &LiveIsolation::stop);
    connect(&search, &LiveIsolation::started, this, [this] {
        clearTrials();
        m_inputs->setEnabled(false);
        m_stop->setEnabled(true);
    });
    connect(&search, &LiveIsolation::trialBegan, this, [this](const std::vector<std::string>& switches) {
        m_trying->setText(switches.empty() ? tr("Measuring the arm as it is")
                                           : tr("Trying %1").arg(shown(join(switches, "  "))));
        showProgress({.stage = "Starting the server"});
    });
    connect(&search, &LiveIsolation::progressed, this, &IsolatePage::showProgress);
    connect(&search, &LiveIsolation::trialEnded, this, &IsolatePage::addTrial);
    connect(&search, &LiveIsolation::stopping, this, [this] {
        m_trying->setText(tr("Stopping. The trials so far are kept."));
        m_stop->setEnabled(false);
    });
    connect(&search, &LiveIsolation::ended, this, &IsolatePage::end);
}

QWidget* IsolatePage::makeTitle() {
    m_title->setFont(scaledFont(font(), 1.35, true));
    m_title->elide();
    m_origin->setObjectName("isolateOrigin");
    m_origin->setMinimumWidth(200);
    m_start->setShortcut(QKeySequence("Ctrl+R"));
    m_start->setToolTip("Ctrl+R");
    m_stop->setToolTip("Esc");
    connect(m_start, &QPushButton::clicked, this, &IsolatePage::requestSearch);
    auto* words = new QVBoxLayout;
    words->addWidget(m_title);
    words->addWidget(m_origin);
    auto* row = new QHBoxLayout;
    row->addLayout(words, 1);
    row->addWidget(m_start);
    row->addWidget(m_stop);
    auto* card = new Card(12);
    card->column()->addLayout(row);
    return card;
}

QWidget* IsolatePage::makeInputs() {
    m_candidates->setObjectName("candidates");
    m_candidates->setAccessibleName(tr("Switches to try"));
    m_candidates->setFont(fixedFont());
    m_candidates->setTabChangesFocus(true);
    m_candidates->setPlaceholderText("-np 1\nOMP_NUM_THREADS=1");
    auto* card = new Card(12);
    card->column()->addWidget(heading(tr("Switches to try")));
    card->column()->addWidget(new Label(
        tr("One a line: flags, or NAME=value for the environment. They are also tried together. With none, the engine's own suggestions are tried."),
        Tone::Muted));
    card->column()->addWidget(m_candidates, 1);
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(8);
    column->addLayout(m_armColumn);
    column->addWidget(card, 1);
    return scrolled(content);
}

QWidget* IsolatePage::makeTrials() {
    m_trying->setObjectName("trying");
    m_trying->setFont(scaledFont(font(), 1, true));
    m_trying->elide();
    m_stage->elide();
    m_bar->setAccessibleName(tr("Progress of this trial"));
    m_bar->setTextVisible(false);
    m_bar->setFixedHeight(8);
    connect(m_open, &QPushButton::clicked, this, &IsolatePage::openTrial);
    connect(m_table, &QTableView::activated, this, &IsolatePage::openTrial);
    auto* title = new QHBoxLayout;
    title->addWidget(heading(tr("Trials")));
    title->addWidget(m_trying, 1);
    title->addStretch();
    title->addWidget(m_open);
    auto* card = new Card(12);
    card->column()->addLayout(title);
    card->column()->addWidget(m_bar);
    card->column()->addWidget(m_stage);
    card->column()->addWidget(m_table, 1);
    return card;
}

QWidget* IsolatePage::makeResult() {
    m_headline->setObjectName("cure");
    m_headline->setFont(scaledFont(font(), 1.25, true));
    m_summary->setObjectName("cureSummary");
    m_summary->limitLines(10);
    connect(m_add, &QPushButton::clicked, this, [this] { emit addArmRequested(m_study.arms.front(), m_cure); });
    auto* words = new QVBoxLayout;
    for (Label* label : {m_headline, m_summary}) {
        label->setMinimumWidth(200);
        words->addWidget(label);
    }
    auto* row = new QHBoxLayout;
    row->addSpacing(6);
    row->addLayout(words, 1);
    row->addWidget(m_add);
    m_result->column()->addLayout(row);
    return m_result;
}

void IsolatePage::setArm(const Study& study, ArmId arm, const std::vector<std::string>& candidates,
                         const QString& origin) {
    m_study = study;
    m_study.arms = {study.arms.at(arm)};
    m_study.sweep.reset();
    delete m_arm;
    m_arm = new ArmEditor(m_study.arms.front(), 0, ArmEditor::Place::Alone);
    m_armColumn->addWidget(m_arm);
    m_title->setText(tr("Find the switches that make %1 repeat").arg(shown(m_study.arms.front().name)));
    m_origin->setText(origin);
    m_candidates->setPlainText(shownLines(join(candidates, "\n")));
    clearTrials();
    m_stage->setText(tr("The arm is measured as it is, and then with sets of switches, each on fresh starts."));
}

void IsolatePage::setBusy(bool busy) {
    m_start->setEnabled(!busy);
}

void IsolatePage::requestSearch() {
    std::vector<StudyProblem> problems;
    const Arm arm = m_arm->arm(problems);
    m_arm->showProblems(problems);
    if (!problems.empty())
        return;
    m_study.arms = {arm};
    std::vector<std::string> candidates;
    for (const QString& line : m_candidates->toPlainText().split('\n'))
        if (!line.trimmed().isEmpty())
            candidates.push_back(line.trimmed().toStdString());
    emit searchRequested(m_study, candidates);
}

void IsolatePage::clearTrials() {
    m_trials.clear();
    m_table->setTable(trialsTable(m_trials));
    m_trying->clear();
    m_result->hide();
    m_bar->hide();
    m_open->setEnabled(false);
}

void IsolatePage::showProgress(const Progress& progress) {
    m_bar->setRange(0, static_cast<int>(progress.roundsPlanned));
    m_bar->setValue(static_cast<int>(std::min(progress.roundsDone, progress.roundsPlanned)));
    m_bar->show();
    m_stage->setText(shown(progress.stage));
}

void IsolatePage::addTrial(const Trial& trial) {
    m_trials.push_back(trial);
    m_table->setTable(trialsTable(m_trials));
    m_table->scrollToBottom();
    m_open->setEnabled(true);
}

void IsolatePage::openTrial() {
    const int row = m_table->currentIndex().row();
    const Trial& trial = row < 0 ? m_trials.back() : m_trials.at(row);
    if (!trial.recordings.empty())
        emit openRequested(trial.recordings.back());
}

void IsolatePage::end(const Isolation& result, const QString& error) {
    m_inputs->setEnabled(true);
    m_stop->setEnabled(false);
    m_trying->clear();
    m_bar->hide();
    m_stage->setText(
        tr("A trial is up to two recordings, and ends at its first difference. Open trial shows the last."));
    const std::vector<std::string> switches = result.switches.value_or(std::vector<std::string>());
    const QString set = shown(join(switches, "  "));
    m_cure = splitCommand(join(switches, " "));
    m_headline->setText(!error.isEmpty()    ? tr("The search failed")
                        : !result.complete  ? tr("Stopped")
                        : !result.switches  ? tr("No cure was found")
                        : switches.empty()  ? tr("No difference was seen this time")
                        : result.serialises ? tr("Repeats only by taking turns: %1").arg(set)
                                            : tr("Cure: %1").arg(set));
    QString summary = !error.isEmpty()  ? error
                      : result.complete ? shown(describe(result))
                                        : tr("No cure was confirmed before the search was stopped.");
    if (const auto cure = std::ranges::find(m_trials, switches, &Trial::switches);
        !switches.empty() && cure != m_trials.end()) {
        m_table->selectRow(static_cast<int>(cure - m_trials.begin()));
        if (const auto& speed = cure->timings.tokensPerSecondAtWidest)
            summary += tr("\nTokens a second at width %1: %2, against %3 as it is.")
                           .arg(QString::number(cure->timings.widest), shown(spreadText(speed)),
                                shown(spreadText(m_trials.front().timings.tokensPerSecondAtWidest)));
    }
    m_summary->setText(summary);
    m_result->setTone(!error.isEmpty()                        ? Tone::Differs
                      : switches.empty() || result.serialises ? Tone::Doubt
                                                              : Tone::Agrees);
    m_add->setHidden(switches.empty());
    m_result->show();
}

} // namespace neartie::ui
