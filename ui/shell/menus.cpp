#include "shell/main_window.h"

#include <QActionGroup>
#include <QMenuBar>
#include <QStackedWidget>
#include <QTabBar>

namespace neartie::ui {

void MainWindow::addMenus() {
    using Keys = QList<QKeySequence>;
    const auto add = [this](QMenu* menu, const QString& text, const Keys& keys, auto act) {
        QAction* action = menu->addAction(text, this, act);
        action->setShortcuts(keys);
        return action;
    };
    QMenu* file = menuBar()->addMenu(tr("&File"));
    QMenu* go = menuBar()->addMenu(tr("&Go"));
    add(file, tr("&New study"), {{"Ctrl+N"}}, &MainWindow::newStudy);
    add(file, tr("&Open…"), {{"Ctrl+O"}}, &MainWindow::askToOpen);
    m_stop = add(file, tr("&Stop measuring"), {{"Esc"}}, &MainWindow::stopMeasuring);
    m_resume = add(file, tr("&Resume"), {{"Ctrl+Shift+R"}}, &MainWindow::resume);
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
}

void MainWindow::addViewMenu() {
    QMenu* view = menuBar()->addMenu(tr("&View"));
    for (int index = 0; index < m_tabs->count(); ++index) {
        QAction* action =
            view->addAction(m_tabs->tabText(index), this, [this, index] { visit(static_cast<Page>(index)); });
        action->setShortcut(QString("Ctrl+%1").arg(index + 1));
    }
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
        m_preferences.resetLayout(*this);
    });
}

void MainWindow::chooseTheme(std::optional<bool> dark) {
    m_preferences.setDark(dark);
    applyTheme(Theme::get(dark.value_or(m_preferences.desktopIsDark())));
}

} // namespace neartie::ui
