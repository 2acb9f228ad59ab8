#include "shell/main_window.h"

#include <QActionGroup>
#include <QMenuBar>
#include <QTabBar>

namespace neartie::ui {

void MainWindow::addViewMenu() {
    QMenu* view = menuBar()->addMenu(tr("&View"));
    for (int index = 0; index < m_tabs->count(); ++index) {
        QAction* action = view->addAction(m_tabs->tabText(index), this, [this, index] { visit(static_cast<Page>(index)); });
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
