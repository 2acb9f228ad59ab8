#pragma once

#include "models/live_isolation.h"
#include "models/live_run.h"
#include "models/selection.h"
#include "shell/documents.h"

#include <QMainWindow>

class QStackedWidget;
class QTabBar;

namespace neartie::ui {

class Dialogs;
class IsolatePage;
class Notice;
class SetupPage;

/// The switchboard: it passes what one page asks for to the workers, and what they deliver to the next page.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    enum class Page { Start, Setup, Run, Results, Isolate, Learn };

    /// New recordings go to `recordings`.
    MainWindow(Dialogs& dialogs, Path recordings);
    ~MainWindow() override;

    /// With `run`, a study starts as soon as it is read. Two or more files are saved replies.
    void open(const std::vector<Path>& paths, bool run = false);
    Page page() const;
    const Selection& selection() const { return m_selection; }

    void runDemo();

signals:
    /// A file is on its page, and no run is going.
    void opened();
    void failed(const QString& message);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    /// The study behind some results, to be measured further.
    struct Source {
        Study study;
        Path recording;    ///< Empty if a run cannot go on with it.
        bool ours = false; ///< It was run from this window, so its commands are known to the user.
    };

    void addPages();
    void addMenus();
    void connectWorkers();
    void turnTo(Page page);
    void newStudy();
    void pasteCurl();
    void askToOpen();
    void askToExport();
    void copyImage();
    bool measuring() const { return m_run.running() || m_search.running(); }
    void updateBusy();
    void startRun(const Study& study, const Path& resume = {});
    Source sourceOfResults() const;
    void setUpArm(const Source& source, const Arm& base, const std::vector<std::string>& switches);
    void addSuggestedArm(int arm);
    void setUpIsolate(int arm);
    void showStudy(const Study& study, const Path& path);
    void showResults(const ResultsPtr& results);
    void endRun(const Path& path, const QString& error);
    void fail(const QString& message);

    Dialogs& m_dialogs;
    Path m_recordings;
    Path m_lastRun; ///< The recording that was last made here, of `m_lastStudy`.
    Study m_lastStudy;
    bool m_runOnOpen = false;
    bool m_closing = false;
    Selection m_selection;
    Documents m_documents;
    LiveRun m_run;
    LiveIsolation m_search;
    Source m_isolated;
    QAction* m_stop = nullptr;
    Notice* m_notice;
    QTabBar* m_tabs;
    QStackedWidget* m_pages;
    SetupPage* m_setup;
    IsolatePage* m_isolate;
};

} // namespace neartie::ui
