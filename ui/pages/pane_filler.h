#pragma once

#include <QObject>
#include <QWidget>

class QSplitter;
class QToolButton;

namespace neartie::ui {

/// Two panes that share their room in this proportion. The window remembers it by its name.
QSplitter* splitterOf(const char* name, Qt::Orientation orientation, QWidget* first, int firstShare, QWidget* second,
                      int secondShare);

/// Lets one pane of nested splitters take the room of them all.
class PaneFiller : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// Gives the pane an action for it, and returns a button that the caller places.
    QToolButton* add(QWidget* pane, const char* buttonName);
    /// With null, every pane gets its place back.
    void fill(QWidget* pane);
    /// For the pane that has the focus.
    void toggleFocused();

signals:
    void changed();

private:
    QList<QWidget*> m_panes, m_hidden;
    QWidget* m_filled = nullptr;
};

} // namespace neartie::ui
