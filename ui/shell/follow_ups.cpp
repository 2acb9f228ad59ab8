#include "shell/follow_ups.h"

#include "analysis/remedies.h"
#include "base/text.h"
#include "hosts/host.h"
#include "kit/dialogs.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "model/command_line.h"
#include "model/variations.h"
#include "models/selection.h"
#include "pages/isolate_page.h"
#include "pages/setup_page.h"
#include "search/trace_run.h"
#include "shell/measurements.h"
#include "shell/page_stack.h"
#include "shell/study_editing.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QPushButton>

namespace neartie::ui {

FollowUps::FollowUps(const Selection& selection, PageStack& pages, SetupPage& setup, IsolatePage& isolate,
                     Measurements& measurements, StudyEditing& editing)
    : m_selection(selection), m_pages(pages), m_setup(setup), m_isolate(isolate), m_measurements(measurements),
      m_editing(editing), m_resumeBar(new Card(4)) {
    addResumeBar();
    connect(&pages, &PageStack::turned, this, &FollowUps::updateResumeBar);
    connect(&selection, &Selection::resultsChanged, this, &FollowUps::updateResumeBar);
    connect(&measurements, &Measurements::busyChanged, this, &FollowUps::updateResumeBar);
    connect(&isolate, &IsolatePage::searchRequested, &measurements, &Measurements::startRun);
}

void FollowUps::addResumeBar() {
    auto* go = button(tr("Resume"), "resumeRun", true);
    go->setToolTip("Ctrl+Shift+R");
    connect(go, &QPushButton::clicked, this, &FollowUps::resume);
    auto* row = new QHBoxLayout;
    row->addSpacing(10);
    row->addWidget(new Label(tr("This run is unfinished. What it measured is kept, and Resume measures the rest.")), 1);
    row->addWidget(m_measurePort = button({}, "measurePort"));
    connect(m_measurePort, &QPushButton::clicked, this, &FollowUps::followAdvice);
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
    m_measurePort->setVisible(offered && results->banner.action == Banner::Action::MeasurePort);
    m_measurePort->setText(tr("Measure the server on port %1…").arg(offered ? results->banner.number : 0));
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
    using enum Banner::Action;
    const Results& results = *m_selection.results();
    const Source source = sourceOfResults();
    Study study = givenPartOf(source.study);
    const QString caution =
        source.ranHere
            ? tr(" Press Run.")
            : tr(" It is from a recording, so read its commands and hosts, and fill in anything that was masked, before you press Run.");
    switch (results.banner.action) {
    case Resume:
        return resume();
    case MeasurePort:
        return measureServerOnPort(results.banner.number);
    case AddArm:
        return addSuggestedArm();
    case FindCure:
        return setUpIsolate(ControlArm);
    case Export:
        return emit exportRequested();
    case CopyCure: {
        const std::vector<std::string> words = suggestedArmOf(results).words;
        QApplication::clipboard()->setText(
            shown(joinCommand(words.empty() ? results.findings.arms[armToBuildOn(results.findings)].remedy : words)));
        return m_pages.tell(tr("The switches are on the clipboard."), Tone::Agrees);
    }
    case MoreStarts:
        study.starts = results.banner.number;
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
            if (study.kind() == AnswerKind::Tokens && covered.promptTokens > 0)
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
    case None:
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
    const auto [base, words] = suggestedArmOf(*m_selection.results());
    m_editing.edit(
        withArm(givenPartOf(source.study), source.study.arms.at(base), words),
        source.ranHere
            ? tr("The last arm is new.")
            : tr("From a recording, with a new last arm. Run executes the commands below where “Run on” says, so read them first. Check their paths, and fill in anything that was masked."),
        source.recording);
}

void FollowUps::setUpIsolate(ArmId arm) {
    const Source source = sourceOfResults();
    Study study = givenPartOf(source.study);
    // It is the control that is cured, so another arm becomes a study of its own.
    if (arm != ControlArm) {
        study.arms = {source.study.arms.at(arm)};
        study.sweep.reset();
    }
    m_isolate.setStudy(
        study, source.recording,
        source.ranHere
            ? tr("Neartie tries each switch on the smallest cases, and prefers a cure that keeps the batch to one that only makes requests take turns.")
            : tr("From a recording. Nothing has been run. Start executes the command below where “Run on” says, so read it first. Check its paths, and fill in anything that was masked."));
    m_pages.turnTo(Page::Isolate);
}

void FollowUps::trace(const Pair& pair, Dialogs& dialogs) {
    const Source source = sourceOfResults();
    const QString warning = tr("Tracing runs these commands from the recording, so read them first.\n\n%1")
                                .arg(shownLines(join(commandsToTrace(m_selection.results()->recording, pair), "\n\n")));
    if (source.ranHere || dialogs.goAhead(m_pages.window(), tr("Trace this pair"), warning, tr("Run and trace")))
        m_measurements.startRun({.study = source.study, .resume = source.recording, .trace = pair});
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
