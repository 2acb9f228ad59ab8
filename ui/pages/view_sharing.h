#pragma once

#include "kit/theme.h"
#include "models/selection.h"

#include <functional>
#include <map>

class QMenu;

class QMenu;

namespace neartie::ui {

class Dialogs;

/// Copies and saves single views, each over a caption that says what was measured on what.
class ViewSharing : public QObject {
    Q_OBJECT
public:
    ViewSharing(Selection& selection, Dialogs& dialogs, QObject* parent);

    /// Gives the view a context menu. `stem` names its files.
    void add(QWidget* view, const QString& stem, std::function<QString()> caption);
    /// The view's own actions, then the ways to copy and save it.
    void popUp(QWidget* view, const QPoint& place);

signals:
    void told(const QString& news, neartie::ui::Tone tone);

private:
    struct Shared {
        QString stem;
        std::function<QString()> caption;
    };

    QString captionOf(QWidget* view) const;
    void addTableActions(QMenu& menu, QWidget* view);
    void save(QWidget* view, const QString& suffix, const std::function<QByteArray()>& make);

    Selection& m_selection;
    Dialogs& m_dialogs;
    std::map<QWidget*, Shared> m_views;
};

} // namespace neartie::ui
