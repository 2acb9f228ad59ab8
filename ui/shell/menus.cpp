#include "shell/menus.h"

#include "kit/glossary.h"
#include "kit/zoom.h"
#include "models/selection.h"
#include "shell/preferences.h"

#include <QActionGroup>
#include <QMainWindow>
#include <QMenuBar>
#include <QTabBar>

#include <cmath>

namespace neartie::ui {

Menus::Menus(QMainWindow& window, PageStack& pages, Selection& selection, Preferences& preferences)
    : QObject(&window), m_window(window), m_preferences(preferences) {
    window.menuBar()->setNativeMenuBar(false);
    window.menuBar()->setCornerWidget(pages.tabs());
    addFileAndGoMenus(pages, selection);
    addViewMenu(pages);
    addHelpMenu();
}

void Menus::setCanStop(bool can) {
    m_stop->setEnabled(can);
}

void Menus::setCanResume(bool can) {
    m_resume->setEnabled(can);
}

void Menus::addFileAndGoMenus(PageStack& pages, Selection& selection) {
    using Keys = QList<QKeySequence>;
    const auto add = [this](QMenu* menu, const QString& text, const Keys& keys, auto act) {
        QAction* action = menu->addAction(text, this, act);
        action->setShortcuts(keys);
        return action;
    };
    QMenu* file = m_window.menuBar()->addMenu(tr("&File"));
    QMenu* go = m_window.menuBar()->addMenu(tr("&Go"));
    add(file, tr("&New study"), {{"Ctrl+N"}}, &Menus::newStudyRequested);
    add(file, tr("&Open…"), {{"Ctrl+O"}}, &Menus::openRequested);
    m_stop = add(file, tr("&Stop"), {{"Esc"}}, &Menus::stopRequested);
    m_resume = add(file, tr("&Resume"), {{"Ctrl+Shift+R"}}, &Menus::resumeRequested);
    // A stopped run opens its recording, and a key that is held down would cancel that too.
    m_stop->setAutoRepeat(false);
    m_stop->setEnabled(false);
    m_resume->setEnabled(false);
    QAction* exportBundle = add(file, tr("&Export…"), {{"Ctrl+E"}}, &Menus::exportRequested);
    QMenu* rename = file->addMenu(tr("Rename an &arm"));
    rename->setObjectName("renameArm");
    connect(&selection, &Selection::resultsChanged, rename, [this, rename, &selection] {
        const Results& results = *selection.results();
        rename->clear();
        for (const ArmId arm : results.recording.study.armIds())
            if (!results.recording.study.arms[arm].isTrial())
                rename->addAction(results.armName(arm).replace("&", "&&") + "…", this,
                                  [this, arm] { emit renameRequested(arm); });
    });
    add(file, tr("&Verify a bundle…"), {}, &Menus::verifyRequested)->setObjectName("verifyBundle");
    QAction* copy = add(file, tr("&Copy image"), {{"Ctrl+Shift+C"}}, &Menus::copyImageRequested);
    const QList<QAction*> forResults{
        add(go, tr("&Fork"), {{"Ctrl+D"}}, [&selection] { selection.goToFork(); }),
        add(go, tr("First &bit"), {{"Ctrl+B"}}, [&selection] { selection.goToFirstBit(); }),
        add(go, tr("&Next difference"), {{"Alt+Down"}, {"Ctrl+Down"}}, [&selection] { selection.stepDifference(1); }),
        add(go, tr("&Previous difference"), {{"Alt+Up"}, {"Ctrl+Up"}}, [&selection] { selection.stepDifference(-1); }),
        add(go, tr("&Swap A and B"), {{"Ctrl+T"}}, [&selection] { selection.swapSides(); })};
    const auto enable = [&pages, &selection, exportBundle, rename, copy, forResults] {
        const bool onResults = pages.current() == Page::Results;
        for (QAction* action : forResults)
            action->setEnabled(onResults);
        copy->setEnabled(onResults || pages.current() == Page::Bench);
        exportBundle->setEnabled(onResults && selection.results()->file);
        rename->setEnabled(onResults && selection.results()->resumable);
    };
    connect(&selection, &Selection::resultsChanged, this, enable);
    connect(&pages, &PageStack::turned, this, enable);
    enable();
    add(file, tr("&Quit"), {{"Ctrl+Q"}}, [this] { m_window.close(); });
}

void Menus::addViewMenu(const PageStack& pages) {
    QMenu* view = m_window.menuBar()->addMenu(tr("&View"));
    for (int index = 0; index < pages.tabs()->count(); ++index) {
        QAction* action = view->addAction(pages.tabs()->tabText(index), this,
                                          [this, index] { emit pageRequested(static_cast<Page>(index)); });
        action->setShortcut(QString("Ctrl+%1").arg(index + 1));
    }
    view->addSeparator();
    addZoomActions(view);
    view->addSeparator();
    auto* themes = new QActionGroup(view);
    const auto addTheme = [&](const QString& title, std::optional<bool> dark) {
        QAction* action = view->addAction(title, this, [this, dark] { chooseTheme(dark); });
        action->setCheckable(true);
        action->setChecked(dark == m_preferences.dark());
        return themes->addAction(action);
    };
    QAction* desktop = addTheme(tr("&Theme of the desktop"), std::nullopt);
    addTheme(tr("&Light theme"), false);
    addTheme(tr("&Dark theme"), true);
    view->addSeparator();
    view->addAction(tr("&Reset the layout and the theme"), this, [this, desktop] {
        desktop->trigger();
        m_preferences.resetLayout(m_window);
    });
}

void Menus::addZoomActions(QMenu* view) {
    const auto zoomTo = [this](int steps) {
        steps = std::clamp(steps, -2, 6);
        zoomWindow(m_window, std::pow(1.125, steps - std::exchange(m_zoomSteps, steps)));
    };
    view->addAction(tr("Zoom &in"), this, [this, zoomTo] { zoomTo(m_zoomSteps + 1); })
        ->setShortcuts({{"Ctrl++"}, {"Ctrl+="}});
    view->addAction(tr("Zoom &out"), QKeySequence("Ctrl+-"), this, [this, zoomTo] { zoomTo(m_zoomSteps - 1); });
    view->addAction(tr("&Usual size"), QKeySequence("Ctrl+0"), this, [zoomTo] { zoomTo(0); });
    view->addAction(tr("&Full screen"), QKeySequence("F11"), this,
                    [this] { m_window.setWindowState(m_window.windowState() ^ Qt::WindowFullScreen); });
}

void Menus::addHelpMenu() {
    QMenu* help = m_window.menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("&Glossary"), QKeySequence("F1"), this, [this] { showGlossary(&m_window); });
    help->addAction(tr("&Lessons"), this, [this] { emit pageRequested(Page::Learn); });
}

void Menus::chooseTheme(std::optional<bool> dark) {
    m_preferences.setDark(dark);
    applyTheme(Theme::get(dark.value_or(m_preferences.desktopIsDark())));
}

} // namespace neartie::ui
