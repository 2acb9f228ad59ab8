#pragma once

#include "kit/dialogs.h"
#include "shell/main_window.h"
#include "support/fake_server.h"

#include <QTableView>
#include <QTest>
#include <gtest/gtest.h>

namespace neartie::test {

/// Long, because it only bounds a failure, and the machine may be busy.
inline constexpr int PatienceMs = 180000;

template <typename Condition>
[[nodiscard]] bool eventually(Condition condition) {
    return QTest::qWaitFor(condition, PatienceMs);
}

/// Makes the offscreen application, once.
void needApplication();
void clickRow(const QTableView* table, int row);
/// The action of a menu whose text begins so.
void triggerAction(const QObject& within, const QString& text);

struct ScriptedDialogs : ui::Dialogs {
    Path file;
    bool agree = false;
    int questions = 0;
    bool discard = true;
    int discardQuestions = 0;
    std::string warning; ///< The last that was shown.
    std::string browsed; ///< The last page that a browser was to show.

    QStringList filesToOpen(QWidget* /*parent*/) override { return {QString::fromStdString(file.string())}; }
    QString fileToSave(QWidget* parent, const QString& /*title*/, const QString& /*stem*/,
                       const QString& /*suffix*/) override {
        return filesToOpen(parent).front();
    }
    QString fileToUse(QWidget* parent, const QString& /*title*/) override { return filesToOpen(parent).front(); }
    QString folderToUse(QWidget* parent, const QString& /*title*/) override {
        return filesToOpen(parent).front() + "/";
    }
    QString textToUse(QWidget* /*parent*/, const QString& /*title*/, const QString& text) override {
        return text + " renamed";
    }
    bool discardEdits(QWidget* /*parent*/) override {
        ++discardQuestions;
        return discard;
    }
    bool goAhead(QWidget* /*parent*/, const QString& /*title*/, const QString& text,
                 const QString& /*action*/) override {
        warning = text.toStdString();
        return agree;
    }
    void openInBrowser(const std::string& html) override { browsed = html; }
    bool stopAndClose(QWidget* /*parent*/) override {
        ++questions;
        return agree;
    }
};

/// The whole window, driven by key and mouse events.
class Window : public testing::Test {
protected:
    using Page = ui::Page;

    void SetUp() override;

    /// The visible widgets of this name, in the order of their making.
    template <typename Widget = QWidget>
    QList<Widget*> all(const QString& name) const {
        QList<Widget*> found = window->findChildren<Widget*>(name);
        found.removeIf([](const Widget* widget) { return !widget->isVisible(); });
        return found;
    }
    /// Like a user, it turns between the summary and the views if only the other has such a widget.
    template <typename Widget = QWidget>
    Widget* one(const QString& name) const {
        if (!eventually([&] {
                turnToPartWith(name);
                return !all<Widget>(name).isEmpty();
            }))
            throw std::runtime_error("No visible widget is named " + name.toStdString());
        return all<Widget>(name).front();
    }
    void turnToPartWith(const QString& name) const;
    std::string textOf(const QString& name) const;
    void click(const QString& name) const;
    /// Clicks through the questions under the pair until one has this tab, and then on the tab.
    void openTab(const QString& title) const;
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const;
    /// Replaces a field's text.
    static void type(QWidget* field, const QString& text);
    [[nodiscard]] bool reaches(Page page) const;
    /// Through the Open dialog.
    void openFile(const Path& file);
    void drop(const std::vector<Path>& files) const;
    void openStudy(const std::string& toml);
    /// Runs a short study of this server, up to its results.
    void measure(const FakeServer& server);
    const ui::Selection& selection() const { return window->selection(); }

    TemporaryFolder folder;
    ScriptedDialogs dialogs;
    std::unique_ptr<ui::MainWindow> window;
};

inline constexpr int ForkPosition = 10;
/// A server whose answers drift and fork when requests overlap.
FakeOptions forksUnderLoad();
std::string shortStudy(const FakeServer& server);

} // namespace neartie::test
