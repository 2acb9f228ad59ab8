#include "shell/main_window.h"

#include "kit/strings.h"
#include "kit/widgets.h"
#include "lessons/lessons_page.h"
#include "pages/isolate_page.h"
#include "pages/results_page.h"
#include "pages/run_page.h"
#include "pages/setup_page.h"
#include "pages/start_page.h"
#include "shell/dialogs.h"
#include "study/curl_command.h"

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

MainWindow::MainWindow(Dialogs& dialogs, Path recordings)
    : m_dialogs(dialogs), m_recordings(std::move(recordings)), m_notice(new Notice), m_tabs(new QTabBar),
      m_pages(new QStackedWidget), m_setup(new SetupPage), m_isolate(new IsolatePage(m_search)) {
    auto* centre = new QWidget;
    auto* column = new QVBoxLayout(centre);
    column->setContentsMargins(8, 6, 8, 6);
    column->addWidget(m_notice);
    column->addWidget(m_pages, 1);
    setCentralWidget(centre);
    addPages();
    addMenus();
    connectWorkers();
    // Text fields would take a dropped file for text.
    for (QWidget* child : findChildren<QWidget*>())
        child->setAcceptDrops(false);
    setAcceptDrops(true);
    turnTo(Page::Start);
}

MainWindow::~MainWindow() {
    // The pages refer to members, so they go first.
    delete takeCentralWidget();
}

void MainWindow::addPages() {
    auto* start = new StartPage;
    auto* run = new RunPage(m_run);
    auto* results = new ResultsPage(m_selection, m_dialogs);
    const auto add = [this](QWidget* page, const QString& title) {
        m_pages->addWidget(page);
        m_tabs->setTabEnabled(m_tabs->addTab(title), m_pages->count() == 1);
    };
    add(start, tr("Start"));
    add(m_setup, tr("Setup"));
    add(run, tr("Run"));
    add(results, tr("Results"));
    add(m_isolate, tr("Isolate"));
    auto* lessons = new LessonsPage;
    add(lessons, tr("Learn"));
    m_tabs->setTabEnabled(static_cast<int>(Page::Learn), true);
    connect(lessons, &LessonsPage::exploreRequested, this, &MainWindow::showResults);
    connect(start, &StartPage::learnRequested, this, [this] { turnTo(Page::Learn); });
    m_tabs->setAccessibleName(tr("Pages"));
    m_tabs->setUsesScrollButtons(false);
    menuBar()->setNativeMenuBar(false);
    menuBar()->setCornerWidget(m_tabs);
    connect(m_tabs, &QTabBar::currentChanged, m_pages, &QStackedWidget::setCurrentIndex);

    connect(start, &StartPage::newStudyRequested, this, &MainWindow::newStudy);
    connect(start, &StartPage::pasteRequested, this, &MainWindow::pasteCurl);
    connect(m_setup, &SetupPage::failed, this, &MainWindow::fail);
    connect(m_setup, &SetupPage::promptFileRequested, this, [this] {
        if (const QString file = m_dialogs.filesToOpen(this).value(0); !file.isEmpty())
            m_setup->takePrompts(toPath(file));
    });
    connect(results, &ResultsPage::startOverRequested, this, [this] {
        m_documents.forgetReplies();
        turnTo(Page::Start);
    });
    connect(start, &StartPage::demoRequested, this, &MainWindow::runDemo);
    connect(start, &StartPage::openRequested, this, &MainWindow::askToOpen);
    connect(m_setup, &SetupPage::runRequested, this, &MainWindow::startRun);
    connect(m_setup, &SetupPage::saveRequested, this, [this](const Study& study) {
        if (const QString file = m_dialogs.fileToSave(this, tr("Save the study"), shown(study.name), "toml");
            !file.isEmpty())
            m_documents.save(study, toPath(file));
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

void MainWindow::addMenus() {
    using Keys = QList<QKeySequence>;
    const auto add = [this](QMenu* menu, const QString& text, const Keys& keys, auto act) {
        QAction* action = menu->addAction(text, this, act);
        action->setShortcuts(keys);
        return action;
    };
    QMenu* file = menuBar()->addMenu(tr("&File"));
    QMenu* go = menuBar()->addMenu(tr("&Go"));
    QMenu* view = menuBar()->addMenu(tr("&View"));
    add(file, tr("&New study"), {{"Ctrl+N"}}, &MainWindow::newStudy);
    add(file, tr("&Open…"), {{"Ctrl+O"}}, &MainWindow::askToOpen);
    m_stop = add(file, tr("&Stop measuring"), {{"Esc"}}, [this] {
        m_run.stop();
        m_search.stop();
    });
    m_stop->setEnabled(false);
    const QList<QAction*> forResults{
        add(file, tr("&Export…"), {{"Ctrl+E"}}, &MainWindow::askToExport),
        add(file, tr("&Copy image"), {{"Ctrl+Shift+C"}}, &MainWindow::copyImage),
        add(go, tr("&Fork"), {{"Ctrl+D"}}, [this] { m_selection.goToFork(); }),
        add(go, tr("First &bit"), {{"Ctrl+B"}}, [this] { m_selection.goToFirstBit(); }),
        add(go, tr("&Next difference"), {{"Alt+Down"}, {"Ctrl+Down"}}, [this] { m_selection.stepDifference(1); }),
        add(go, tr("&Previous difference"), {{"Alt+Up"}, {"Ctrl+Up"}}, [this] { m_selection.stepDifference(-1); }),
        add(go, tr("&Swap A and B"), {{"Ctrl+T"}}, [this] { m_selection.swapSides(); })};
    const auto enable = [this, forResults] {
        for (QAction* action : forResults)
            action->setEnabled(page() == Page::Results);
        forResults.front()->setEnabled(page() == Page::Results && m_selection.results()->file);
    };
    connect(&m_selection, &Selection::resultsChanged, this, enable);
    connect(m_pages, &QStackedWidget::currentChanged, this, enable);
    enable();
    add(file, tr("&Quit"), {{"Ctrl+Q"}}, [this] { close(); });
    for (int index = 0; index < m_tabs->count(); ++index)
        add(view, m_tabs->tabText(index), {{QString("Ctrl+%1").arg(index + 1)}}, [this, index] {
            if (m_tabs->isTabEnabled(index))
                turnTo(static_cast<Page>(index));
        });
    view->addSeparator();
    add(view, tr("&Light theme"), {}, [] { applyTheme(Theme::get(false)); });
    add(view, tr("&Dark theme"), {}, [] { applyTheme(Theme::get(true)); });
}

void MainWindow::connectWorkers() {
    connect(&m_documents, &Documents::studyOpened, this, &MainWindow::showStudy);
    connect(&m_documents, &Documents::resultsOpened, this, &MainWindow::showResults);
    connect(&m_documents, &Documents::firstReplyOpened, this, [this](const Path& path) {
        m_notice->tell(
            tr("%1 was read as a saved reply. Drop or open another to compare them.").arg(fromPath(path.filename())),
            Tone::Accent);
        emit opened();
    });
    connect(&m_documents, &Documents::written, this,
            [this](const QString& news) { m_notice->tell(news, Tone::Agrees); });
    connect(&m_documents, &Documents::failed, this, &MainWindow::fail);
    connect(&m_run, &LiveRun::started, this, [this] {
        updateBusy();
        turnTo(Page::Run);
    });
    connect(&m_run, &LiveRun::ended, this, &MainWindow::endRun);
    connect(&m_search, &LiveIsolation::started, this, &MainWindow::updateBusy);
    connect(&m_search, &LiveIsolation::ended, this, [this] {
        updateBusy();
        if (m_closing)
            close();
    });
}

void MainWindow::updateBusy() {
    m_setup->setRunning(measuring());
    m_isolate->setBusy(measuring());
    m_stop->setEnabled(measuring());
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

void MainWindow::newStudy() {
    m_setup->setStudy(
        {.name = "study", .prompts = defaultPrompts(), .arms = {{.name = "control"}}},
        tr("An arm is one server configuration. Give a command with {port} in it, or the URL of a server that runs already."));
    turnTo(Page::Setup);
}

void MainWindow::runDemo() {
    if (m_run.running())
        return turnTo(Page::Run);
    m_setup->setStudy(demoStudy(), tr("The demo. Its server is the lab, which is part of Neartie."));
    turnTo(Page::Setup);
    startRun(demoStudy());
}

void MainWindow::pasteCurl() {
    const QString text = QApplication::clipboard()->text();
    if (!looksLikeCurl(text.toStdString()))
        return m_notice->tell(tr("The clipboard holds no curl command."), Tone::Doubt);
    newStudy();
    m_setup->takeCurl(text, 0);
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
    const ResultsPtr results = m_selection.results();
    const QString file = m_dialogs.fileToSave(this, tr("Export a bundle"), shown(results->recording.study.name), "zip");
    if (file.isEmpty())
        return;
    m_notice->tell(tr("Exporting to %1…").arg(file), Tone::Accent);
    m_documents.exportTo(results, toPath(file));
}

void MainWindow::copyImage() {
    QApplication::clipboard()->setPixmap(m_pages->grab());
    m_notice->tell(tr("A picture of this page is on the clipboard."), Tone::Agrees);
}

MainWindow::Source MainWindow::sourceOfResults() const {
    const Results& results = *m_selection.results();
    // A recorded study has lost its folder and its secrets, so the one that was run here is better.
    const bool ours = results.path == m_lastRun && results.recording.study.arms.size() == m_lastStudy.arms.size();
    return {ours ? m_lastStudy : results.recording.study, results.resumable ? results.path : Path(), ours};
}

void MainWindow::setUpArm(const Source& source, const Arm& base, const std::vector<std::string>& switches) {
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

void MainWindow::showStudy(const Study& study, const Path& path) {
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
    updateBusy();
    if (!path.empty()) {
        m_lastRun = path;
        m_lastStudy = m_run.study();
    } else if (m_run.resumes()) {
        // The recording refused the study, and Setup is where that is put right.
        turnTo(Page::Setup);
    }
    if (m_closing)
        close();
    else if (error.isEmpty())
        open({path});
    else
        fail(error);
}

void MainWindow::fail(const QString& message) {
    m_notice->tell(message, Tone::Differs);
    emit failed(message);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (measuring() && !m_closing && !m_dialogs.stopAndClose(this)) {
        event->ignore();
        return;
    }
    // The window stays until the servers have ended, and endRun closes it. The run may have ended during the question.
    m_closing = measuring();
    m_search.stop();
    m_run.stop();
    event->setAccepted(!m_closing);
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
