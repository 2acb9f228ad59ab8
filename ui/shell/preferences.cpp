#include "shell/preferences.h"

#include "kit/strings.h"
#include "kit/theme.h"

#include <QGuiApplication>
#include <QSettings>
#include <QSplitter>

namespace neartie::ui {
namespace {

QMap<QString, QSplitter*> namedSplitters(const QWidget& window) {
    QMap<QString, QSplitter*> named;
    for (QSplitter* splitter : window.findChildren<QSplitter*>())
        if (!splitter->objectName().isEmpty())
            named["splitters/" + splitter->objectName()] = splitter;
    return named;
}

} // namespace

Preferences::Preferences(Path file)
    : m_file(std::move(file)), m_desktopIsDark(Theme::isDark(QGuiApplication::palette())) {
    if (m_file.empty())
        return;
    const QSettings stored(fromPath(m_file), QSettings::IniFormat);
    for (const QString& key : stored.allKeys())
        m_values[key] = stored.value(key);
}

void Preferences::write() const {
    if (m_file.empty())
        return;
    QSettings stored(fromPath(m_file), QSettings::IniFormat);
    stored.clear();
    for (const QString& key : m_values.keys())
        stored.setValue(key, m_values[key]);
}

bool Preferences::writeRecent() const {
    if (m_file.empty())
        return false;
    QSettings stored(fromPath(m_file), QSettings::IniFormat);
    stored.setValue("recent", m_values["recent"]);
    stored.sync();
    return stored.status() == QSettings::NoError;
}

std::optional<bool> Preferences::dark() const {
    return m_values.contains("theme") ? std::optional(m_values["theme"].toString() == "dark") : std::nullopt;
}

void Preferences::setDark(std::optional<bool> dark) {
    if (dark)
        m_values["theme"] = *dark ? "dark" : "light";
    else
        m_values.remove("theme");
}

std::vector<Path> Preferences::recent() const {
    std::vector<Path> paths;
    for (const QString& name : m_values.value("recent").toStringList())
        paths.push_back(toPath(name));
    return paths;
}

void Preferences::setRecent(const std::vector<Path>& paths) {
    QStringList names;
    for (const Path& path : paths)
        names << fromPath(path);
    m_values["recent"] = names;
}

void Preferences::restoreLayout(QWidget& window) {
    window.restoreGeometry(m_values.value("geometry").toByteArray());
    const auto splitters = namedSplitters(window);
    for (const QString& key : splitters.keys()) {
        m_original[key] = splitters[key]->saveState();
        splitters[key]->restoreState(m_values.value(key).toByteArray());
    }
}

void Preferences::keepLayout(const QWidget& window) {
    m_values["geometry"] = window.saveGeometry();
    const auto splitters = namedSplitters(window);
    for (const QString& key : splitters.keys())
        m_values[key] = splitters[key]->saveState();
}

void Preferences::resetLayout(QWidget& window) {
    window.showNormal();
    window.resize(1280, 720);
    const auto splitters = namedSplitters(window);
    for (const QString& key : splitters.keys())
        splitters[key]->restoreState(m_original.value(key).toByteArray());
}

} // namespace neartie::ui
