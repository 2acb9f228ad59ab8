#include "shell/main_window.h"

#include "kit/widgets.h"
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
}

void MainWindow::resume() {
    const Source source = sourceOfResults();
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
