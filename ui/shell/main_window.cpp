#include "shell/main_window.h"

#include "kit/dialogs.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "lessons/lessons_page.h"
#include "pages/bench_page.h"
#include "pages/record_page.h"
#include "pages/results_page.h"
#include "pages/run_page.h"
#include "pages/setup_page.h"
#include "pages/start_page.h"
#include "setup/recent_list.h"
#include "shell/export_preview.h"
#include "shell/menus.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QMimeData>
#include <QPushButton>
#include <QTabBar>
#include <QUrl>

namespace neartie::ui {

MainWindow::MainWindow(Dialogs& dialogs, Path recordings, Preferences preferences)
    : m_dialogs(dialogs), m_preferences(std::move(preferences)), m_pages(new PageStack), m_start(new StartPage),
      m_setup(new SetupPage), m_measurements(recordings, *m_setup),
      m_editing(*m_setup, *m_pages, m_measurements, m_documents, dialogs),
      m_followUps(m_selection, *m_pages, *m_setup, m_measurements, m_editing, dialogs),
      m_benchPage(new BenchPage(m_measurements.bench(), dialogs)),
      m_benchVisits(*m_benchPage, *m_pages, m_measurements, m_editing, dialogs) {
    setCentralWidget(m_pages);
    addRunningBanner();
    addPages();
    addRecordPage(std::move(recordings));
    connectBench();
    connectStart();
    addMenus();
    connectDocuments();
    connectMeasurements();
    // Otherwise a text field would accept a dropped file, and insert its name.
    for (QWidget* child : findChildren<QWidget*>())
        child->setAcceptDrops(false);
    setAcceptDrops(true);
    resize(1280, 720);
    m_preferences.restoreLayout(*this);
    m_start->recent().setPaths(m_preferences.recent());
    updateBusy();
    m_pages->turnTo(Page::Start);
}

MainWindow::~MainWindow() {
    // The pages refer to members of this class, so they must be destroyed before the members are.
    delete takeCentralWidget();
}

void MainWindow::addPages() {
    auto* run = new RunPage(m_measurements.run());
    auto* results = new ResultsPage(m_selection, m_dialogs);
    m_pages->add(m_start, tr("Start"));
    m_pages->add(m_setup, tr("Setup"));
    m_pages->add(run, tr("Run"));
    m_pages->add(results, tr("Results"));
    addLessonsPage(*results);

    connect(m_setup, &SetupPage::failed, this, &MainWindow::fail);
    connect(run, &RunPage::runRequested, this, [this] {
        const RunRequest& again = m_measurements.run().request();
        m_measurements.startRun({.study = again.study, .investigation = again.investigation});
    });
    connect(run, &RunPage::exploreRequested, this, &MainWindow::openResultsSoFar);
    connect(results, &ResultsPage::startOverRequested, this, [this] {
        m_documents.forgetReplies();
        m_pages->turnTo(Page::Start);
    });
    connect(m_setup, &SetupPage::compareFilesRequested, this, [this] {
        m_documents.forgetReplies();
        askToOpen();
    });
    connect(results, &ResultsPage::adviceRequested, &m_followUps, &FollowUps::followAdvice);
    connect(&m_followUps, &FollowUps::exportRequested, this, &MainWindow::askToExport);
    connect(results, &ResultsPage::exportRequested, this, &MainWindow::askToExport);
    connect(results, &ResultsPage::copyImageRequested, this, &MainWindow::copyCard);
    connect(results, &ResultsPage::benchRequested, this,
            [this](const std::string& beginning) { m_followUps.askAgain(m_benchVisits, beginning); });
    connect(results, &ResultsPage::addArmRequested, &m_followUps, &FollowUps::addSuggestedArm);
    connect(results, &ResultsPage::studyRequested, this, [this](const Study& study) {
        m_editing.edit(
            study,
            tr("These are the prompts of the rows that differ. Give the server's command or URL, and the length of answer that the evaluation had."));
    });
    connect(results, &ResultsPage::investigateRequested, this, [this](ArmId arm) { m_followUps.investigate(arm, {}); });
    connect(results, &ResultsPage::traceRequested, &m_followUps, &FollowUps::trace);
    connect(this, &MainWindow::opened, results, [this, results] {
        if (const std::optional<Pair> pair = std::exchange(m_justTraced, std::nullopt);
            pair && m_selection.results()->path == m_measurements.run().path())
            results->showTraceOf(*pair);
    });
}

void MainWindow::addLessonsPage(ResultsPage& results) {
    auto* lessons = new LessonsPage;
    m_pages->add(lessons, tr("Learn"));
    m_pages->enable(Page::Learn);
    connect(&results, &ResultsPage::lessonRequested, this, [this, lessons] {
        lessons->tell(m_selection.results());
        m_pages->turnTo(Page::Learn);
    });
    connect(lessons, &LessonsPage::exploreRequested, this, &MainWindow::showResults);
    connect(lessons, &LessonsPage::exportRequested, this, [this](const ResultsPtr& told) {
        if (const QString file = m_dialogs.fileToSave(this, tr("Save the lesson"), "lesson", "html"); !file.isEmpty())
            m_documents.exportLesson(told->path, toPath(file));
    });
}

void MainWindow::connectBench() {
    m_pages->add(m_benchPage, tr("Bench"));
    connect(m_benchPage, &BenchPage::copyImageRequested, this, &MainWindow::copyCard);
    connect(m_setup, &SetupPage::benchRequested, this, [this](const Study& study) { m_benchVisits.open(study); });
    connect(m_start, &StartPage::benchRequested, this, [this](const Study& study) { m_benchVisits.open(study); });
    connect(&bench(), &LiveBench::recordingCreated, this, &MainWindow::remember);
    connect(&bench(), &LiveBench::failed, this, &MainWindow::fail);
    connect(&bench(), &LiveBench::activityChanged, this, &MainWindow::updateBusy);
}

void MainWindow::copyCard() {
    if (const ResultsPtr& results = m_selection.results(); page() == Page::Results)
        m_pages->copyImage(cardOf(results->recording, results->findings, results->text, m_selection.shownPair()));
    else if (const std::optional<CardContent> card = m_benchPage->card())
        m_pages->copyImage(*card);
}

void MainWindow::openInBrowser(const std::string& report) try {
    m_dialogs.openInBrowser(report);
} catch (const Error& failure) {
    m_pages->tell(shown(failure.what()), Tone::Doubt);
}

void MainWindow::addRecordPage(Path folder) {
    auto* record = new RecordPage(std::move(folder));
    m_pages->add(record, tr("Record"));
    m_pages->enable(Page::Record);
    connect(record, &RecordPage::failed, this, &MainWindow::fail);
    connect(record, &RecordPage::openRequested, this, [this](const std::vector<Path>& captures) {
        if (captures.size() == 1)
            m_documents.openAsWorkload(captures.front());
        else
            open(captures);
    });
}

void MainWindow::addRunningBanner() {
    auto* banner = new QWidget;
    auto* words = new Label({}, Tone::Doubt);
    words->setObjectName("earlierResults");
    auto* update = button(tr("Show the latest"), "showLatest");
    connect(update, &QPushButton::clicked, this, &MainWindow::openResultsSoFar);
    auto* row = new QHBoxLayout(banner);
    row->setContentsMargins(4, 0, 0, 0);
    row->addWidget(words, 1);
    row->addWidget(update);
    m_pages->addBanner(banner);
    const auto refresh = [this, banner, words] {
        const LiveRun& run = m_measurements.run();
        banner->setVisible(run.running() && page() == Page::Results);
        words->setText(m_selection.results() && m_selection.results()->path == run.path()
                           ? tr("These are the results so far. The run goes on, on the Run page.")
                           : tr("These are earlier results. Those of the run that is going are on the Run page."));
    };
    connect(m_pages, &PageStack::turned, banner, refresh);
    connect(&m_selection, &Selection::resultsChanged, banner, refresh);
    connect(&m_measurements, &Measurements::busyChanged, banner, refresh);
    refresh();
}

void MainWindow::openResultsSoFar() {
    if (const Path& path = m_measurements.run().path(); !path.empty())
        open({path});
}

void MainWindow::connectStart() {
    connect(m_start, &StartPage::newStudyRequested, &m_editing, &StudyEditing::newStudy);
    connect(m_start, &StartPage::studyPasted, &m_editing, &StudyEditing::takePasted);
    connect(m_start, &StartPage::demoRequested, &m_editing, &StudyEditing::runDemo);
    connect(m_start, &StartPage::sampleRequested, &m_documents, &Documents::openSample);
    connect(m_start, &StartPage::openRequested, this, &MainWindow::askToOpen);
    connect(m_start, &StartPage::learnRequested, this, [this] { m_pages->turnTo(Page::Learn); });
    connect(m_start, &StartPage::recordRequested, this, [this] { m_pages->turnTo(Page::Record); });
    connect(&m_start->recent(), &RecentList::openRequested, this, [this](const Path& path) { open({path}); });
}

void MainWindow::addMenus() {
    m_menus = new Menus(*this, *m_pages, m_selection, m_preferences);
    connect(m_menus, &Menus::newStudyRequested, &m_editing, &StudyEditing::newStudy);
    connect(m_menus, &Menus::openRequested, this, &MainWindow::askToOpen);
    connect(m_menus, &Menus::stopRequested, this, &MainWindow::stop);
    connect(m_menus, &Menus::resumeRequested, &m_followUps, &FollowUps::resume);
    connect(m_menus, &Menus::exportRequested, this, &MainWindow::askToExport);
    connect(m_menus, &Menus::copyImageRequested, this, &MainWindow::copyCard);
    connect(m_menus, &Menus::verifyRequested, this, [this] {
        if (const QString file = m_dialogs.fileToUse(this, tr("Verify a bundle")); !file.isEmpty())
            m_documents.verify(toPath(file));
    });
    connect(m_menus, &Menus::renameRequested, this, [this](ArmId arm) {
        const ResultsPtr results = m_selection.results();
        if (const QString name = m_dialogs.textToUse(this, tr("Rename the arm"), results->armName(arm)).trimmed();
            !name.isEmpty())
            m_documents.rename(results->path, arm, name.toStdString());
    });
    connect(m_menus, &Menus::pageRequested, this, &MainWindow::visit);
    connect(&m_followUps, &FollowUps::canResumeChanged, m_menus, &Menus::setCanResume);
}

void MainWindow::connectDocuments() {
    connect(&m_documents, &Documents::openingChanged, this, &MainWindow::updateStop);
    connect(&m_documents, &Documents::studyOpened, this, &MainWindow::showStudy);
    connect(&m_documents, &Documents::workloadOpened, this, [this](const PastedStudy& read, const Path& path) {
        m_editing.takeWorkload(read, path);
        emit opened();
    });
    connect(&m_documents, &Documents::resultsOpened, this, [this](const ResultsPtr& results) {
        if (results->file && !results->folder)
            remember(results->path);
        showResults(results);
    });
    connect(&m_documents, &Documents::sampleOpened, this, &MainWindow::showResults);
    connect(&m_documents, &Documents::bundleWritten, this, &MainWindow::openInBrowser);
    connect(&m_documents, &Documents::firstReplyOpened, this, [this](const Path& path) {
        m_pages->tell(
            tr("%1 was read as a saved reply. Drop or open another to compare them.").arg(fromPath(path.filename())),
            Tone::Accent);
        emit opened();
    });
    connect(&m_documents, &Documents::written, this, [this](const QString& news) {
        m_pages->tell(news, Tone::Agrees);
        updateBusy();
    });
    connect(&m_documents, &Documents::failed, this, [this](const QString& message) {
        // Stay open, or the user would not see that a file could not be written.
        m_closing = false;
        fail(message);
    });
}

void MainWindow::connectMeasurements() {
    connect(&m_measurements.run(), &LiveRun::started, this, [this] { m_pages->turnTo(Page::Run); });
    connect(&m_measurements.run(), &LiveRun::recordingCreated, this, [this](const Path& recording) {
        remember(recording);
        if (const Path& resumed = m_measurements.run().request().resume; !resumed.empty() && resumed != recording)
            m_pages->tell(tr("The study has changed too much to go on in %1, so it has a new recording.")
                              .arg(fromPath(resumed.filename())),
                          Tone::Accent);
    });
    connect(&m_measurements, &Measurements::runEnded, this, &MainWindow::endRun);
    connect(&m_measurements, &Measurements::busyChanged, this, &MainWindow::updateBusy);
    connect(&m_measurements, &Measurements::refused, this,
            [this](const QString& reason) { m_pages->tell(reason, Tone::Doubt); });
}

void MainWindow::updateBusy() {
    m_setup->setRunning(m_measurements.busy());
    updateStop();
    if (m_closing)
        close();
}

void MainWindow::updateStop() {
    m_menus->setCanStop(m_measurements.busy() || m_documents.opening() || bench().isAsking());
}

void MainWindow::stop() {
    // A file can be opened during a run. Cancelling that must not end the run too.
    if (m_documents.opening()) {
        m_documents.cancelOpening();
        m_pages->tell(tr("The opening was cancelled."), Tone::Muted);
    } else if (!m_measurements.run().running() ||
               m_dialogs.goAhead(this, tr("Stop"),
                                 tr("Stop the run? What it has measured is kept, and it can be resumed."),
                                 tr("Stop"))) {
        m_measurements.stop();
    }
}

bool MainWindow::visit(Page page) {
    if (page == Page::Setup && !m_pages->enabled(page))
        m_editing.newStudy();
    if (m_pages->enabled(page))
        m_pages->turnTo(page);
    return m_pages->current() == page;
}

void MainWindow::askToOpen() {
    std::vector<Path> paths;
    for (const QString& file : m_dialogs.filesToOpen(this))
        paths.push_back(toPath(file));
    open(paths);
}

void MainWindow::open(const std::vector<Path>& paths, OnOpen action) {
    if (paths.empty())
        return;
    m_onOpen = action;
    m_opensEndedRun = false;
    m_pages->tell(
        tr("Opening %1… Esc cancels.").arg(paths.size() == 1 ? fromPath(paths[0]) : tr("%1 files").arg(paths.size())),
        Tone::Accent);
    m_documents.open(paths);
}

void MainWindow::askToExport() {
    if (m_documents.exporting())
        return m_pages->tell(tr("Exporting… The next one can begin when this one is written."), Tone::Doubt);
    const ResultsPtr results = m_selection.results();
    const Measurements::LastRun& last = m_measurements.lastRun();
    auto* preview = new ExportPreview(results->path,
                                      results->path == last.recording ? std::optional(last.study) : std::nullopt, this);
    connect(preview, &ExportPreview::saveRequested, this, [this, preview, results](const BundlePtr& bundle) {
        const QString file =
            m_dialogs.fileToSave(preview, tr("Export a bundle"), shown(results->recording.study.name), "zip");
        if (file.isEmpty())
            return;
        m_pages->tell(tr("Exporting to %1…").arg(file), Tone::Accent);
        m_documents.exportTo(bundle, toPath(file));
        preview->accept();
    });
    connect(preview, &ExportPreview::browserRequested, this, &MainWindow::openInBrowser);
    // Without a window manager, keyboard focus does not return to the window by itself.
    connect(preview, &QDialog::finished, this, [this] { activateWindow(); });
    preview->open();
}

void MainWindow::showStudy(const Study& study, const Path& path) {
    const QString origin =
        tr("From %1. Nothing has been run. Run executes the commands below where “Run on” says, so read them first.");
    if (!m_editing.edit(study, origin.arg(fromPath(path.filename()))))
        return;
    if (m_onOpen == OnOpen::Run)
        m_measurements.startRun({study});
    else if (m_onOpen == OnOpen::Investigate)
        m_measurements.investigate(study);
    else
        emit opened();
}

void MainWindow::showResults(const ResultsPtr& results) {
    m_selection.setResults(results);
    setWindowTitle(results->folder ? tr("Saved replies") : fromPath(results->path));
    m_pages->tabs()->setTabToolTip(static_cast<int>(Page::Results), plainTip(fromPath(results->path)));
    const Measurements::LastRun& last = m_measurements.lastRun();
    const bool ofLastRun = results->path == last.recording;
    if (ofLastRun && !m_measurements.busy())
        m_setup->offerToResume(last.study, last.recording, results->recording.status == Status::Failed);
    if (ofLastRun && results->recording.answers.empty() && page() == Page::Run) {
        // Stay on the Run page: the servers' errors and logs there say more than empty results would.
        m_pages->enable(Page::Results);
        m_pages->tell(shown(results->text.cause), Tone::Differs);
    } else if (std::exchange(m_opensEndedRun, false) && page() != Page::Run && page() != Page::Results) {
        // The user has gone on to something else meanwhile.
        m_pages->enable(Page::Results);
        m_pages->tell(tr("The run has ended. Its results are on the Results page."), Tone::Accent);
    } else {
        m_pages->turnTo(Page::Results);
        if (results->recording.answers.empty() && !results->armsExplored.empty())
            m_followUps.showTries(m_benchVisits);
    }
    emit opened();
}

void MainWindow::endRun(const Path& recording, const QString& error) {
    // The study does not match the recording that it was to resume. The user can fix that in Setup.
    if (recording.empty() && m_measurements.run().resumes())
        m_pages->turnTo(Page::Setup);
    m_justTraced = error.isEmpty() ? m_measurements.run().request().trace : std::nullopt;
    if (!error.isEmpty())
        fail(error);
    else if (!m_closing)
        open({recording});
    m_opensEndedRun = m_documents.opening();
}

void MainWindow::remember(const Path& recording) {
    m_start->recent().add(recording);
    // Written now and not on closing, because after a crash the user finds the recording in this list.
    m_preferences.setRecent(m_start->recent().paths());
    m_preferencesWriter.request([kept = m_preferences](const std::stop_token&) { return kept.writeRecent(); },
                                [](bool) {}, [](const QString&) {});
}

void MainWindow::fail(const QString& message) {
    m_pages->tell(message, Tone::Differs);
    emit failed(message);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->ignore();
    if (!m_closing && ((m_measurements.busy() && !m_dialogs.stopAndClose(this)) || !m_editing.mayDiscardEdits()))
        return;
    // The window stays until the servers have ended and the files are written, and then updateBusy closes it.
    const bool wasClosing =
        std::exchange(m_closing, m_measurements.busy() || m_documents.writing() || bench().isWarm());
    if (!wasClosing)
        m_measurements.stop();
    m_documents.cancelOpening();
    if (m_documents.writing())
        m_pages->tell(tr("The window closes as soon as the file is written."), Tone::Accent);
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
