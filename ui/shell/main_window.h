#pragma once

#include "models/live_isolation.h"
#include "models/live_run.h"
#include "models/selection.h"
#include "shell/documents.h"
#include "shell/preferences.h"

#include <QMainWindow>

class QStackedWidget;
class QTabBar;

namespace neartie::ui {

class Card;
class Dialogs;
class IsolatePage;
class Label;
class Notice;
class SetupPage;
class StartPage;

/// The switchboard: it passes what one page asks for to the workers, and what they deliver to the next page.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    enum class Page { Start, Setup, Run, Results, Isolate, Learn };

    /// New recordings go to `recordings`.
    MainWindow(Dialogs& dialogs, Path recordings, Preferences preferences = Preferences());
    ~MainWindow() override;

    /// With `run`, a study starts as soon as it is read. Two or more files are saved replies.
    void open(const std::vector<Path>& paths, bool run = false);
    Page page() const;
    const Selection& selection() const { return m_selection; }

    void runDemo();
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
    /// The study behind some results, to be measured further.
    struct Source {
        Study study;
        Path recording;    ///< Empty if a run cannot go on with it.
        bool ours = false; ///< It was run from this window, so its commands are known to the user.
    };

    void addPages();
    void connectStart();
    void addMenus();
    void addViewMenu();
    void chooseTheme(std::optional<bool> dark);
    QWidget* makeResumeBar();
    void offerResume();
    void resume();
    /// Asks if edits would be lost. False if the user wants to keep them.
    bool mayReplaceStudy();
    void connectWorkers();
    void turnTo(Page page);
    void newStudy();
    void takePasted(const Study& study, bool run);
    void askToOpen();
    void askToExport();
    void copyImage();
    bool measuring() const;
    void stopMeasuring();
    void updateBusy();
    void startRun(const Study& study, const Path& resume = {});
    Source sourceOfResults() const;
    void setUpArm(const Source& source, const Arm& base, const std::vector<std::string>& switches);
    void addSuggestedArm(int arm);
    void setUpIsolate(int arm);
    void showStudy(const Study& study, const Path& path);
    void showResults(const ResultsPtr& results);
    void endRun(const Path& path, const QString& error);
    void remember(const Path& recording);
    void fail(const QString& message);

    Dialogs& m_dialogs;
    Path m_recordings;
    Preferences m_preferences;
    Path m_lastRun; ///< The recording that was last made here, of `m_lastStudy`.
    Study m_lastStudy;
    bool m_runOnOpen = false;
    bool m_closing = false;
    Selection m_selection;
    Documents m_documents;
    LiveRun m_run;
    LiveIsolation m_search;
    Worker m_rememberer;
    Source m_isolated;
    QAction* m_stop = nullptr;
    QAction* m_resume = nullptr;
    Card* m_resumeBar = nullptr;
    Label* m_earlier = nullptr;
    Notice* m_notice;
    QTabBar* m_tabs;
    QStackedWidget* m_pages;
    StartPage* m_start;
    SetupPage* m_setup;
    IsolatePage* m_isolate;
};

} // namespace neartie::ui
