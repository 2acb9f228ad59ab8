#pragma once

#include "model/ids.h"
#include "shell/page_stack.h"

#include <optional>

class QMainWindow;
class QMenu;

namespace neartie::ui {

class Preferences;
class Selection;

/// The menu bar and its shortcuts. It moves the selection and sets the theme itself, and signals the other commands.
class Menus : public QObject {
    Q_OBJECT
public:
    /// All pages must have been added. The window owns the menus.
    Menus(QMainWindow& window, PageStack& pages, Selection& selection, Preferences& preferences);

    void setCanStop(bool can);
    void setCanResume(bool can);

signals:
    void newStudyRequested();
    void openRequested();
    void stopRequested();
    void resumeRequested();
    void exportRequested();
    void verifyRequested();
    void copyImageRequested();
    void renameRequested(neartie::ArmId arm);
    void pageRequested(neartie::ui::Page page);

private:
    void addFileAndGoMenus(PageStack& pages, Selection& selection);
    void addViewMenu(const PageStack& pages);
    void addZoomActions(QMenu* view);
    void addHelpMenu();
    /// Empty: follow the desktop.
    void chooseTheme(std::optional<bool> dark);

    QMainWindow& m_window;
    Preferences& m_preferences;
    int m_zoomSteps = 0;
    QAction* m_stop = nullptr;
    QAction* m_resume = nullptr;
};

} // namespace neartie::ui
