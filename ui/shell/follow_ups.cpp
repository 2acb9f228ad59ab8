#include "shell/follow_ups.h"

#include "analysis/remedies.h"
#include "base/text.h"
#include "hosts/host.h"
#include "kit/dialogs.h"
#include "kit/flat_style.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "model/command_line.h"
#include "model/continuation.h"
#include "model/variations.h"
#include "models/selection.h"
#include "pages/setup_page.h"
#include "search/trace_run.h"
#include "shell/bench_visits.h"
#include "shell/measurements.h"
#include "shell/page_stack.h"
#include "shell/study_editing.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QPushButton>

namespace neartie::ui {

FollowUps::FollowUps(const Selection& selection, PageStack& pages, SetupPage& setup, Measurements& measurements,
                     StudyEditing& editing, Dialogs& dialogs)
    : m_selection(selection), m_pages(pages), m_setup(setup), m_measurements(measurements), m_editing(editing),
      m_dialogs(dialogs), m_resumeBar(new Card(4)) {
    addResumeBar();
    connect(&pages, &PageStack::turned, this, &FollowUps::updateResumeBar);
    connect(&selection, &Selection::resultsChanged, this, &FollowUps::updateResumeBar);
    connect(&measurements, &Measurements::busyChanged, this, &FollowUps::updateResumeBar);
}

void FollowUps::addResumeBar() {
    QPushButton* go = m_resume = button(tr("Resume"), "resumeRun", true);
    go->setToolTip("Ctrl+Shift+R");
    connect(go, &QPushButton::clicked, this, &FollowUps::resume);
    auto* row = new QHBoxLayout;
    row->addSpacing(10);
    row->addWidget(new Label(tr("This run is unfinished. What it measured is kept.")), 1);
    row->addWidget(m_measurePort = button({}, "measurePort"));
    connect(m_measurePort, &QPushButton::clicked, this, &FollowUps::followAdvice);
    row->addWidget(m_edit = button(tr("Edit the command…"), "editCommand", true));
    connect(m_edit, &QPushButton::clicked, this, &FollowUps::editCommand);
    row->addWidget(go);
    m_resumeBar->setTone(Tone::Doubt);
    m_resumeBar->column()->addLayout(row);
    m_resumeBar->hide();
    m_pages.addBanner(m_resumeBar);
}

void FollowUps::updateResumeBar() {
    const ResultsPtr results = m_selection.results();
    const bool unfinished = results && results->resumable && results->recording.status != Status::Finished;
    const Page page = m_pages.current();
    const bool offered =
        unfinished && !m_measurements.busy() &&
        (page == Page::Results || (page == Page::Run && results->path == m_measurements.lastRun().recording));
    m_resumeBar->setHidden(!offered);
    // The same command would only fail again.
    const bool needsMending = offered && results->findings.advice.action == Advice::Action::MendAndResume;
    m_edit->setVisible(needsMending);
    m_resume->setProperty(FlatStyle::Primary, !needsMending);
    m_measurePort->setVisible(offered && results->findings.advice.action == Advice::Action::FreePort);
    m_measurePort->setText(tr("Measure the server on port %1…").arg(offered ? results->findings.advice.number : 0));
    emit canResumeChanged(offered);
}

FollowUps::Source FollowUps::sourceOfResults() const {
    const Results& results = *m_selection.results();
    const Measurements::LastRun& last = m_measurements.lastRun();
    // A recording stores its study without the folder and with secrets masked, so prefer the study that was run here.
    const Study& recorded = results.recording.study;
    const bool ranHere = results.path == last.recording && givenPartOf(recorded).arms.size() == last.study.arms.size();
    Source source{ranHere ? withAdditionsOf(recorded, last.study) : recorded, results.resumable ? results.path : Path(),
                  ranHere};
    // An arm may have been renamed since.
    for (const ArmId arm : recorded.armIds())
        source.study.arms[arm].name = recorded.arms[arm].name;
    return source;
}

void FollowUps::followAdvice() {
    using enum Advice::Action;
    const Results& results = *m_selection.results();
    const Advice advice = results.findings.advice;
    const Source source = sourceOfResults();
    Study study = givenPartOf(source.study);
    const QString caution =
        source.ranHere
            ? tr(" Press Run.")
            : tr(" It is from a recording, so read its commands and hosts, and fill in anything that was masked, before you press Run.");
    switch (advice.action) {
    case FreePort:
        return measureServerOnPort(advice.number);
    case SearchOn:
        return investigate(ControlArm, {});
    case GiveSwitches:
        if (const QString typed =
                m_dialogs.textToUse(m_pages.window(), tr("Flags, or NAME=value, to try"), {}).trimmed();
            !typed.isEmpty())
            investigate(ControlArm, {typed.toStdString()});
        return;
    case Export:
        return emit exportRequested();
    case TrySwitches:
        if (source.study.arms[advice.arm].launched())
            return addSuggestedArm();
        [[fallthrough]];
    case UseCure:
        if (const Arm cured = withSwitches(study.arms.front(), advice.switches);
            study.arms.front().launched() && cured.request == study.arms.front().request) {
            QApplication::clipboard()->setText(shown(everydayCommand(cured)));
            return m_pages.tell(tr("The changed command is on the clipboard."), Tone::Agrees);
        }
        QApplication::clipboard()->setText(shown(joinCommand(advice.switches)));
        return m_pages.tell(tr("The switches are on the clipboard."), Tone::Agrees);
    case MoreStarts:
        study.starts = advice.number;
        if (source.ranHere && !m_setup.modified())
            return m_measurements.startRun({study, source.recording});
        m_editing.edit(
            study, tr("The study now has %1 starts, and keeps those that were measured.").arg(study.starts) + caution,
            source.recording);
        return;
    case MoreRounds:
        study.rounds *= 4;
        m_editing.edit(study, tr("The study now has four times the rounds.") + caution);
        return;
    case Investigate:
    case InvestigateAnew:
        m_editing.edit(study, tr("Read the command, and press Investigate."));
        return;
    case AddQuality:
        study.probes = {probe::Repeat, probe::Quality};
        m_editing.edit(study, tr("Every arm will now score the control's answers.") + caution);
        return;
    case Widen:
        if (const std::optional<Limits>& reached = source.study.investigation; reached && source.ranHere)
            return m_measurements.startRun({source.study, source.recording, {{widerThan(*reached)}}});
        // A plan begins where the investigation ended.
        if (const Coverage& covered = results.findings.arms.front().covered; source.study.investigation) {
            study.widths = {1, std::max(covered.width.value_or(1), 2)};
            study.request.maxTokens =
                std::max(study.request.maxTokens, static_cast<int>(covered.answerTokens.value_or(0)));
            if (study.answers().isGenerated && covered.promptTokens > 0)
                study.prompts.push_back(paddedTo(study.prompts.front(), static_cast<int>(*covered.promptTokens)));
        }
        study.widths.push_back(std::min(4 * std::ranges::max(study.widths), 4096));
        study.request.maxTokens *= 4;
        study.probes.clear();
        m_editing.edit(
            study,
            tr("The study now has every usual probe, a batch four times as wide, and answers four times as long.") +
                caution);
        return;
    default:
        return;
    }
}

void FollowUps::measureServerOnPort(int port) {
    Study study = givenPartOf(sourceOfResults().study);
    for (Arm& arm : study.arms)
        if (arm.launched() && !arm.runsElsewhere() && fixedPortOf(arm) == port)
            arm = {.name = "port " + std::to_string(port),
                   .url = "http://127.0.0.1:" + std::to_string(port),
                   .model = arm.model,
                   .apiKeyEnv = arm.apiKeyEnv};
    m_editing.edit(
        study, tr("This now measures the server that holds port %1, and starts none there. Press Investigate or Run.")
                   .arg(port));
}

void FollowUps::addSuggestedArm() {
    const Source source = sourceOfResults();
    const Advice advice = m_selection.results()->findings.advice;
    const Arm& base = source.study.arms.at(advice.arm);
    m_editing.edit(
        withArm(source.study, base, base.launched() ? advice.switches : std::vector<std::string>()),
        source.ranHere
            ? tr("The last arm is new.")
            : tr("From a recording, with a new last arm. Run executes the commands below where “Run on” says, so read them first. Check their paths, and fill in anything that was masked."),
        source.recording);
}

void FollowUps::investigate(ArmId arm, const std::vector<std::string>& switches) {
    const Source source = sourceOfResults();
    Study study = givenPartOf(source.study);
    const Limits limits = source.study.investigation.value_or(defaultLimitsFor(study.arms.front()));
    const QString warning = tr("This runs a command from the recording, so read it first.\n\n%1")
                                .arg(shownLines(commandToRun(m_selection.results()->recording.study.arms.at(arm))));
    if (arm == ControlArm && !source.recording.empty()) {
        if (source.ranHere ||
            m_dialogs.goAhead(m_pages.window(), tr("Investigate"), warning, tr("Run and investigate")))
            m_measurements.startRun({study, source.recording, {{limits, switches}}});
        return;
    }
    // It is the control that is investigated, so another arm becomes a study of its own.
    study.arms = {withSwitches(source.study.arms.at(arm), splitCommand(join(switches, " ")))};
    study.sweep.reset();
    m_editing.edit(study, tr("Read the command, fill in anything that was masked, and press Investigate."));
}

void FollowUps::trace(const Pair& pair) {
    const Source source = sourceOfResults();
    const QString warning = tr("Tracing runs these commands from the recording, so read them first.\n\n%1")
                                .arg(shownLines(join(commandsToTrace(m_selection.results()->recording, pair), "\n\n")));
    if (source.ranHere || m_dialogs.goAhead(m_pages.window(), tr("Trace this pair"), warning, tr("Run and trace")))
        m_measurements.startRun({.study = source.study, .resume = source.recording, .trace = pair});
}

void FollowUps::askAgain(BenchVisits& bench, const std::string& beginning) {
    if (m_selection.empty())
        return showTries(bench);
    const Source source = sourceOfResults();
    const Results& results = *m_selection.results();
    const AnswerId answer = m_selection.id(beginning.empty() ? 1 : m_selection.activeSide());
    const Arm& arm = results.recording.armOf(answer);
    BenchSettings settings = settingsLike(results.recording, answer);
    // The recording's own switches may be masked.
    settings.takeSwitches(source.study.arms.at(results.armOf(answer)).switches);
    settings.invariant = arm.invariant;
    settings.prompt = withAnswerBegun(settings.prompt, beginning, source.study.requestFor(arm).chat);
    bench.open({source.study, arm.isTrial() ? ControlArm : results.armOf(answer), source.recording}, settings,
               source.ranHere);
}

void FollowUps::showTries(BenchVisits& bench) {
    const Source source = sourceOfResults();
    const std::vector<ArmId>& explored = m_selection.results()->armsExplored;
    const ArmId arm = !explored.empty() && explored.front() >= 0 && explored.front() < std::ssize(source.study.arms)
                          ? explored.front()
                          : ControlArm;
    bench.open({source.study, arm, source.recording}, firstSettingsFor(source.study), source.ranHere, false);
}

void FollowUps::editCommand() {
    const Source source = sourceOfResults();
    m_editing.edit(givenPartOf(source.study),
                   tr("Correct the command. Run or Investigate then starts the server again."), source.recording);
}

void FollowUps::resume() {
    Source source = sourceOfResults();
    source.study = givenPartOf(source.study);
    if (!source.ranHere) {
        m_editing.edit(
            source.study,
            tr("From an unfinished recording. Run executes the commands below where “Run on” says, so read them first. Check their paths, and fill in anything that was masked."),
            source.recording);
    } else if (m_setup.modified() && m_setup.offerToResume(source.study, source.recording, true)) {
        // The user may have edited the study to fix a failed arm, so the old study must not be run instead.
        m_pages.turnTo(Page::Setup);
        m_pages.tell(tr("The study has been edited. Run resumes with these edits."), Tone::Accent);
    } else {
        m_measurements.startRun({source.study, source.recording, m_measurements.lastRun().investigation});
    }
}

} // namespace neartie::ui
