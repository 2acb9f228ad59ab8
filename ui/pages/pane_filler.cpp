#include "pages/pane_filler.h"

#include "kit/widgets.h"

#include <QAction>
#include <QApplication>
#include <QSplitter>
#include <QToolButton>

namespace neartie::ui {

QSplitter* splitterOf(const char* name, Qt::Orientation orientation, QWidget* first, int firstShare, QWidget* second,
                      int secondShare) {
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes({firstShare * 100, secondShare * 100});
    return splitter;
}

QToolButton* PaneFiller::add(QWidget* pane, const char* buttonName) {
    m_panes << pane;
    QAction* action = pane->addAction(tr("Fill the window, or go back"), this,
                                      [this, pane] { fill(m_filled == pane ? nullptr : pane); });
    QToolButton* tool =
        toolButton(tr("Enlarge"), buttonName, tr("Fill the window with this view, or go back (Ctrl+Shift+F)"));
    connect(tool, &QToolButton::clicked, action, &QAction::trigger);
    connect(this, &PaneFiller::changed, tool,
            [this, pane, tool] { tool->setText(m_filled == pane ? tr("Show all views") : tr("Enlarge")); });
    return tool;
}

void PaneFiller::fill(QWidget* pane) {
    for (QWidget* each : std::exchange(m_hidden, {}))
        each->show();
    m_filled = pane;
    for (QWidget* kept = pane; kept != nullptr; kept = kept->parentWidget())
        if (const auto* splitter = qobject_cast<QSplitter*>(kept->parentWidget()))
            for (int index = 0; index < splitter->count(); ++index)
                if (splitter->widget(index) != kept)
                    m_hidden << splitter->widget(index);
    for (QWidget* each : m_hidden)
        each->hide();
    emit changed();
}

void PaneFiller::toggleFocused() {
    const auto focused = std::ranges::find_if(
        m_panes, [](const QWidget* pane) { return pane->isAncestorOf(QApplication::focusWidget()); });
    fill(m_filled != nullptr ? nullptr : focused != m_panes.end() ? *focused : m_panes.front());
}

} // namespace neartie::ui
