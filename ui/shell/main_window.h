#pragma once

#include "models/selection.h"
#include "shell/bench_visits.h"
#include "shell/documents.h"
#include "shell/follow_ups.h"
#include "shell/measurements.h"
#include "shell/page_stack.h"
#include "shell/preferences.h"
#include "shell/study_editing.h"

#include <QMainWindow>

namespace neartie::ui {

class BenchPage;
class Menus;
class ResultsPage;
class StartPage;

/// The switchboard: it connects the pages and the menus to the objects that do the work.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    /// New recordings go to `recordings`.
    MainWindow(Dialogs& dialogs, Path recordings, Preferences preferences = Preferences());
    ~MainWindow() override;

    /// What to do with a study as soon as it is read.
    enum class OnOpen { Show, Run, Investigate };
    /// Two recordings are compared, and so are two or more saved replies.
    void open(const std::vector<Path>& paths, OnOpen action = OnOpen::Show);
    Page page() const { return m_pages->current(); }
    const Selection& selection() const { return m_selection; }

    LiveBench& bench() { return m_measurements.bench(); }
    void runDemo() { m_editing.runDemo(); }
    /// False if the page has nothing to show yet.
    bool visit(Page page);

signals:
    /// A file is on its page, and no run is going.
    void opened();
    void failed(const QString& message);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addPages();
    void addLessonsPage(ResultsPage& results);
    void connectBench();
    void copyCard();
    void openInBrowser(const std::string& report);
    void addRecordPage(Path folder);
    /// Says, above the results, that a run is still going.
    void addRunningBanner();
    void openResultsSoFar();
    void connectStart();
    void addMenus();
    void connectDocuments();
    void connectMeasurements();
    void updateBusy();
    void updateStop();
    void stop();
    void askToOpen();
    void askToExport();
    void showStudy(const Study& study, const Path& path);
    void showResults(const ResultsPtr& results);
    void endRun(const Path& recording, const QString& error);
    void remember(const Path& recording);
    void fail(const QString& message);

    Dialogs& m_dialogs;
    Preferences m_preferences;
    OnOpen m_onOpen = OnOpen::Show;
    bool m_closing = false;           ///< The user has asked to close, and the window waits for servers or files.
    bool m_opensEndedRun = false;     ///< The file that is being opened was not asked for.
    std::optional<Pair> m_justTraced; ///< Set until its recording has been opened again.
    Selection m_selection;
    Documents m_documents;
    Worker m_preferencesWriter;
    PageStack* m_pages;
    StartPage* m_start;
    SetupPage* m_setup;
    Measurements m_measurements;
    StudyEditing m_editing;
    FollowUps m_followUps;
    BenchPage* m_benchPage;
    BenchVisits m_benchVisits;
    Menus* m_menus = nullptr;
};

} // namespace neartie::ui
