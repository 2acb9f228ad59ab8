#pragma once

#include "base/files.h"

#include <QVariantMap>

class QWidget;

namespace neartie::ui {

/// What the window remembers from one use to the next. The file is read before the window shows, and written as it
/// closes. Without a file, nothing is read or written.
class Preferences {
public:
    explicit Preferences(Path file = {});
    void write() const;
    /// Leaves the rest of the file alone. False if it could not be written.
    bool writeRecent() const;

    /// Empty: the desktop's.
    std::optional<bool> dark() const;
    void setDark(std::optional<bool> dark);
    /// As the application's palette was when this was made, which is before a theme replaces it.
    bool desktopIsDark() const { return m_desktopIsDark; }
    std::vector<Path> recent() const;
    void setRecent(const std::vector<Path>& paths);

    /// The window's geometry, and the state of every splitter in it that has a name.
    void restoreLayout(QWidget& window);
    void keepLayout(const QWidget& window);
    void resetLayout(QWidget& window);

private:
    Path m_file;
    bool m_desktopIsDark;
    QVariantMap m_values;
    QVariantMap m_original; ///< The splitters as they were made.
};

} // namespace neartie::ui
