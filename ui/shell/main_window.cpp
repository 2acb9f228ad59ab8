#include "shell/main_window.h"

#include "kit/dialogs.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "lessons/lessons_page.h"
#include "pages/isolate_page.h"
#include "pages/results_page.h"
#include "pages/run_page.h"
#include "pages/setup_page.h"
#include "pages/start_page.h"
#include "setup/recent_list.h"
#include "shell/export_preview.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMimeData>
#include <QStackedWidget>
#include <QTabBar>
#include <QUrl>

namespace neartie::ui {

MainWindow::MainWindow(Dialogs& dialogs, Path recordings, Preferences preferences)
    : m_dialogs(dialogs), m_recordings(std::move(recordings)), m_preferences(std::move(preferences)),
      m_notice(new Notice), m_tabs(new QTabBar), m_pages(new QStackedWidget), m_start(new StartPage),
      m_setup(new SetupPage), m_isolate(new IsolatePage(m_search)) {
    auto* centre = new QWidget;
    auto* column = new QVBoxLayout(centre);
    column->setContentsMargins(8, 6, 8, 6);
    column->addWidget(m_notice);
    column->addWidget(makeResumeBar());
    column->addWidget(
        m_earlier = new Label(tr("These are earlier results. Those of the run that is going are on the Run page."),
                              Tone::Doubt));
    m_earlier->setObjectName("earlierResults");
    column->addWidget(m_pages, 1);
    setCentralWidget(centre);
    addPages();
    connectStart();
    addMenus();
    addViewMenu();
    connectWorkers();
    // Text fields would take a dropped file for text.
    for (QWidget* child : findChildren<QWidget*>())
        child->setAcceptDrops(false);
    setAcceptDrops(true);
    resize(1280, 720);
    m_preferences.restoreLayout(*this);
    m_start->recent().setPaths(m_preferences.recent());
    updateBusy();
    turnTo(Page::Start);
}

MainWindow::~MainWindow() {
    // The pages refer to members, so they go first.
    delete takeCentralWidget();
}

void MainWindow::addPages() {
    auto* run = new RunPage(m_run);
    auto* results = new ResultsPage(m_selection, m_dialogs);
    const auto add = [this](QWidget* page, const QString& title) {
        m_pages->addWidget(page);
        m_tabs->setTabEnabled(m_tabs->addTab(title), m_pages->count() == 1);
    };
    add(m_start, tr("Start"));
    add(m_setup, tr("Setup"));
    add(run, tr("Run"));
    add(results, tr("Results"));
    add(m_isolate, tr("Isolate"));
    auto* lessons = new LessonsPage;
    add(lessons, tr("Learn"));
    m_tabs->setTabEnabled(static_cast<int>(Page::Learn), true);
    connect(lessons, &LessonsPage::exploreRequested, this, &MainWindow::showResults);
    m_tabs->setAccessibleName(tr("Pages"));
    m_tabs->setUsesScrollButtons(false);
    menuBar()->setNativeMenuBar(false);
    menuBar()->setCornerWidget(m_tabs);
    connect(m_tabs, &QTabBar::currentChanged, m_pages, &QStackedWidget::setCurrentIndex);

    connect(results, &ResultsPage::startOverRequested, this, [this] {
        m_documents.forgetReplies();
        turnTo(Page::Start);
    });
    connect(run, &RunPage::runRequested, this, [this] { startRun(m_run.study()); });
    connect(results, &ResultsPage::exportRequested, this, &MainWindow::askToExport);
    connect(results, &ResultsPage::copyImageRequested, this, &MainWindow::copyImage);
    connect(results, &ResultsPage::addArmRequested, this, &MainWindow::addSuggestedArm);
    connect(results, &ResultsPage::isolateRequested, this, &MainWindow::setUpIsolate);
    connect(m_isolate, &IsolatePage::searchRequested, this,
            [this](const Study& study, const std::vector<std::string>& candidates) {
                m_search.start(study, candidates, m_recordings);
            });
    connect(m_isolate, &IsolatePage::openRequested, this, [this](const Path& path) { open({path}); });
    connect(m_isolate, &IsolatePage::addArmRequested, this,
            [this](const Arm& base, const std::vector<std::string>& words) { setUpArm(m_isolated, base, words); });
}

void MainWindow::connectStart() {
    connect(m_start, &StartPage::newStudyRequested, this, &MainWindow::newStudy);
    connect(m_start, &StartPage::studyPasted, this, &MainWindow::takePasted);
    connect(m_start, &StartPage::demoRequested, this, &MainWindow::runDemo);
    connect(m_start, &StartPage::openRequested, this, &MainWindow::askToOpen);
    connect(m_start, &StartPage::learnRequested, this, [this] { turnTo(Page::Learn); });
    connect(&m_start->recent(), &RecentList::openRequested, this, [this](const Path& path) { open({path}); });
    connect(m_setup, &SetupPage::failed, this, &MainWindow::fail);
    connect(m_setup, &SetupPage::promptFileRequested, this, [this] {
        if (const QString file = m_dialogs.fileToUse(this, tr("Load prompts")); !file.isEmpty())
            m_setup->takePrompts(toPath(file));
    });
    connect(m_setup, &SetupPage::modelRequested, this, [this](int arm, bool folder) {
        const QString title = tr("Choose a model");
        if (const QString model = folder ? m_dialogs.folderToUse(this, title) : m_dialogs.fileToUse(this, title);
            !model.isEmpty())
            m_setup->takeModel(arm, toPath(model));
    });
    connect(m_setup, &SetupPage::runRequested, this, &MainWindow::startRun);
    connect(&m_run, &LiveRun::recordingCreated, m_setup, [this](const Path& path) {
        m_setup->markRecorded(m_run.study());
        remember(path);
    });
    connect(m_setup, &SetupPage::saveRequested, this, [this](const Study& study) {
        if (const QString file = m_dialogs.fileToSave(this, tr("Save the study"), shown(study.name), "toml");
            !file.isEmpty())
            m_documents.save(study, toPath(file));
    });
    connect(m_setup, &SetupPage::testingChanged, this, &MainWindow::updateBusy);
}

void MainWindow::connectWorkers() {
    connect(&m_documents, &Documents::studyOpened, this, &MainWindow::showStudy);
    connect(&m_documents, &Documents::resultsOpened, this, [this](const ResultsPtr& results) {
        if (results->file)
            remember(results->path);
        showResults(results);
    });
    connect(&m_documents, &Documents::studySaved, m_setup, &SetupPage::markKept);
    connect(&m_documents, &Documents::firstReplyOpened, this, [this](const Path& path) {
        m_notice->tell(
            tr("%1 was read as a saved reply. Drop or open another to compare them.").arg(fromPath(path.filename())),
            Tone::Accent);
        emit opened();
    });
    connect(&m_documents, &Documents::written, this, [this](const QString& news) {
        m_notice->tell(news, Tone::Agrees);
        updateBusy();
    });
    connect(&m_documents, &Documents::failed, this, [this](const QString& message) {
        // The window stays, so that a file that could not be written does not go unnoticed.
        m_closing = false;
        fail(message);
    });
    connect(m_pages, &QStackedWidget::currentChanged, this, &MainWindow::offerResume);
    connect(&m_selection, &Selection::resultsChanged, this, &MainWindow::offerResume);
    connect(&m_run, &LiveRun::started, this, [this] {
        updateBusy();
        turnTo(Page::Run);
    });
    connect(&m_run, &LiveRun::ended, this, &MainWindow::endRun);
    connect(&m_search, &LiveIsolation::started, this, &MainWindow::updateBusy);
    connect(&m_search, &LiveIsolation::ended, this, &MainWindow::updateBusy);
}

bool MainWindow::measuring() const {
    return m_run.running() || m_search.running() || m_setup->testing();
}

void MainWindow::stopMeasuring() {
    m_run.stop();
    m_search.stop();
    m_setup->stopTest();
}

void MainWindow::updateBusy() {
    m_setup->setRunning(measuring());
    m_isolate->setBusy(measuring());
    m_stop->setEnabled(measuring());
    offerResume();
    if (m_closing)
        close();
}

void MainWindow::startRun(const Study& study, const Path& resume) {
    // A second server would disturb the first.
    if (measuring())
        m_notice->tell(tr("One server is measured at a time. Stop what is running first."), Tone::Doubt);
    else
        m_run.start(study, m_recordings, resume);
}

MainWindow::Page MainWindow::page() const {
    return static_cast<Page>(m_pages->currentIndex());
}

void MainWindow::turnTo(Page page) {
    m_notice->hide();
    m_tabs->setTabEnabled(static_cast<int>(page), true);
    m_tabs->setCurrentIndex(static_cast<int>(page));
    m_pages->currentWidget()->setFocus();
}

bool MainWindow::visit(Page page) {
    if (page == Page::Setup && !m_tabs->isTabEnabled(static_cast<int>(page)))
        newStudy();
    if (m_tabs->isTabEnabled(static_cast<int>(page)))
        turnTo(page);
    return this->page() == page;
}

bool MainWindow::mayReplaceStudy() {
    if (!m_setup->modified() || m_dialogs.discardEdits(this))
        return true;
    turnTo(Page::Setup);
    return false;
}

void MainWindow::newStudy() {
    if (!mayReplaceStudy())
        return;
    m_setup->setStudy(
        {.name = "study", .prompts = defaultPrompts(), .arms = {{.name = "control"}}},
        tr("An arm is one server configuration. Give a command with {port} in it, or the URL of a server that runs already."));
    turnTo(Page::Setup);
}

void MainWindow::runDemo() {
    if (m_run.running())
        return turnTo(Page::Run);
    if (!mayReplaceStudy())
        return;
    m_setup->setStudy(demoStudy(), tr("The demo. Its server is the lab, which is part of Neartie."));
    turnTo(Page::Setup);
    startRun(demoStudy());
}

void MainWindow::takePasted(const Study& study, bool run) {
    if (!mayReplaceStudy())
        return;
    m_setup->setStudy(study, tr("From what you pasted. Duplicate the arm and change a switch to compare the two."));
    turnTo(Page::Setup);
    if (run)
        m_setup->run();
}

void MainWindow::askToOpen() {
    std::vector<Path> paths;
    for (const QString& file : m_dialogs.filesToOpen(this))
        paths.push_back(toPath(file));
    open(paths);
}

void MainWindow::open(const std::vector<Path>& paths, bool run) {
    if (paths.empty())
        return;
    m_runOnOpen = run;
    m_notice->tell(tr("Opening %1…").arg(paths.size() == 1 ? fromPath(paths[0]) : tr("%1 files").arg(paths.size())),
                   Tone::Accent);
    m_documents.open(paths);
}

void MainWindow::askToExport() {
    if (m_documents.exporting())
        return m_notice->tell(tr("Exporting… The next one can begin when this one is written."), Tone::Doubt);
    const ResultsPtr results = m_selection.results();
    auto* preview = new ExportPreview(results->path, this);
    connect(preview, &ExportPreview::saveRequested, this, [this, preview, results](const BundlePtr& bundle) {
        const QString file =
            m_dialogs.fileToSave(preview, tr("Export a bundle"), shown(results->recording.study.name), "zip");
        if (file.isEmpty())
            return;
        m_notice->tell(tr("Exporting to %1…").arg(file), Tone::Accent);
        m_documents.exportTo(bundle, toPath(file));
        preview->accept();
    });
    // Without a window manager, nothing else gives the keys back.
    connect(preview, &QDialog::finished, this, [this] { activateWindow(); });
    preview->open();
}

void MainWindow::copyImage() {
    QApplication::clipboard()->setPixmap(m_pages->grab());
    m_notice->tell(tr("A picture of this page is on the clipboard."), Tone::Agrees);
}

void MainWindow::showStudy(const Study& study, const Path& path) {
    if (!mayReplaceStudy())
        return;
    m_setup->setStudy(
        study, tr("From %1. Nothing has been run. Run executes the commands below on this machine, so read them first.")
                   .arg(fromPath(path.filename())));
    turnTo(Page::Setup);
    if (m_runOnOpen)
        startRun(study);
    else
        emit opened();
}

void MainWindow::showResults(const ResultsPtr& results) {
    m_selection.setResults(results);
    setWindowTitle(results->replies ? tr("Saved replies") : fromPath(results->path));
    m_tabs->setTabToolTip(static_cast<int>(Page::Results), plainTip(fromPath(results->path)));
    if (results->path == m_lastRun && !measuring())
        m_setup->goOnWith(m_lastStudy, m_lastRun, results->recording.status == Status::Failed);
    if (results->path == m_lastRun && results->recording.answers.empty() && page() == Page::Run) {
        // The servers' errors and logs on the run page say more than empty results would.
        m_tabs->setTabEnabled(static_cast<int>(Page::Results), true);
        m_notice->tell(shown(results->findings.headline), Tone::Differs);
    } else {
        turnTo(Page::Results);
    }
    emit opened();
}

void MainWindow::endRun(const Path& path, const QString& error) {
    if (!path.empty()) {
        m_lastRun = path;
        m_lastStudy = m_run.study();
    } else if (m_run.resumes()) {
        // The recording refused the study, and Setup is where that is put right.
        turnTo(Page::Setup);
    }
    if (!error.isEmpty())
        fail(error);
    else if (!m_closing)
        open({path});
    updateBusy();
}

void MainWindow::remember(const Path& recording) {
    m_start->recent().add(recording);
    // At once, because after a crash this list is how the recording is found again.
    m_preferences.setRecent(m_start->recent().paths());
    m_rememberer.request([kept = m_preferences](const std::stop_token&) { return kept.writeRecent(); }, [](bool) {},
                         [](const QString&) {});
}

void MainWindow::fail(const QString& message) {
    m_notice->tell(message, Tone::Differs);
    emit failed(message);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->ignore();
    if (!m_closing && ((measuring() && !m_dialogs.stopAndClose(this)) || !mayReplaceStudy()))
        return;
    // The window stays until the servers have ended and the files are written, and then updateBusy closes it.
    m_closing = measuring() || m_documents.writing();
    stopMeasuring();
    if (m_documents.writing())
        m_notice->tell(tr("The window closes as soon as the file is written."), Tone::Accent);
    if (m_closing)
        return;
    m_preferences.setRecent(m_start->recent().paths());
    m_preferences.keepLayout(*this);
    m_preferences.write();
    event->accept();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->urls().value(0).isLocalFile())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    std::vector<Path> paths;
    for (const QUrl& url : event->mimeData()->urls())
        if (url.isLocalFile())
            paths.push_back(toPath(url.toLocalFile()));
    open(paths);
}

} // namespace neartie::ui
