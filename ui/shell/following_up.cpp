// What goes on from some results: resuming, another arm, and the search for switches.
#include "shell/main_window.h"

#include "kit/widgets.h"
#include "pages/isolate_page.h"
#include "pages/setup_page.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>

namespace neartie::ui {

QWidget* MainWindow::makeResumeBar() {
    auto* go = button(tr("Resume"), "resumeRun", true);
    go->setToolTip("Ctrl+Shift+R");
    connect(go, &QPushButton::clicked, this, &MainWindow::resume);
    auto* row = new QHBoxLayout;
    row->addSpacing(10);
    row->addWidget(new Label(tr("This run is unfinished. What it measured is kept, and Resume measures the rest.")), 1);
    row->addWidget(go);
    m_resumeBar = new Card(4);
    m_resumeBar->setTone(Tone::Doubt);
    m_resumeBar->column()->addLayout(row);
    return m_resumeBar;
}

void MainWindow::offerResume() {
    const ResultsPtr results = m_selection.results();
    const bool offered = results && results->resumable && results->recording.status != Status::Finished &&
                         !measuring() &&
                         (page() == Page::Results || (page() == Page::Run && results->path == m_lastRun));
    m_resumeBar->setHidden(!offered);
    m_resume->setEnabled(offered);
    m_earlier->setVisible(m_run.running() && page() == Page::Results);
}

MainWindow::Source MainWindow::sourceOfResults() const {
    const Results& results = *m_selection.results();
    // A recorded study has lost its folder and its secrets, so the one that was run here is better.
    const bool ours = results.path == m_lastRun && results.recording.study.arms.size() == m_lastStudy.arms.size();
    return {ours ? m_lastStudy : results.recording.study, results.resumable ? results.path : Path(), ours};
}

void MainWindow::setUpArm(const Source& source, const Arm& base, const std::vector<std::string>& switches) {
    if (!mayReplaceStudy())
        return;
    m_setup->setStudy(
        withArm(source.study, base, switches),
        source.ours
            ? tr("The last arm is new.")
            : tr("From a recording, with a new last arm. Run executes the commands below on this machine, so read them first. Check their paths, and fill in anything that was masked."),
        source.recording);
    turnTo(Page::Setup);
}

void MainWindow::addSuggestedArm(int arm) {
    const Source source = sourceOfResults();
    const Arm& base = source.study.arms.at(arm);
    setUpArm(source, base,
             base.launched() ? m_selection.results()->findings.arms.at(arm).nextSwitches : std::vector<std::string>());
}

void MainWindow::setUpIsolate(int arm) {
    if (!m_search.running()) {
        m_isolated = sourceOfResults();
        const Study& study = m_isolated.study;
        m_isolate->setArm(
            study, arm, suggestedSwitches(study, study.arms.at(arm), m_selection.results()->findings.arms.at(arm)),
            m_isolated.ours
                ? tr("Neartie looks for the smallest set, and prefers one that keeps the batch to one that only makes requests take turns.")
                : tr("From a recording. Nothing has been run. Start executes the command below on this machine, so read it first. Check its paths, and fill in anything that was masked."));
    }
    turnTo(Page::Isolate);
}

void MainWindow::resume() {
    const Source source = sourceOfResults();
    // The edits may be what mends a failed arm, so they are not passed over.
    if (source.ours && m_setup->modified() && m_setup->goOnWith(source.study, source.recording, true)) {
        turnTo(Page::Setup);
        return m_notice->tell(tr("The study has been edited. Run resumes with these edits."), Tone::Accent);
    }
    if (source.ours)
        return startRun(source.study, source.recording);
    if (!mayReplaceStudy())
        return;
    m_setup->setStudy(
        source.study,
        tr("From an unfinished recording. Run executes the commands below on this machine, so read them first. Check their paths, and fill in anything that was masked."),
        source.recording);
    turnTo(Page::Setup);
}

} // namespace neartie::ui
