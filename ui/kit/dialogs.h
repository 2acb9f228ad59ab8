#pragma once

#include <QStringList>

class QWidget;

namespace neartie::ui {

/// The modal questions that the window asks. Tests answer them instead.
class Dialogs {
public:
    virtual ~Dialogs() = default;
    /// Empty if the user declines.
    virtual QStringList filesToOpen(QWidget* parent);
    /// Empty if the user declines. If the file exists, the user has agreed to replace it.
    virtual QString fileToSave(QWidget* parent, const QString& title, const QString& stem, const QString& suffix);
    /// One file of any kind. Empty if the user declines.
    virtual QString fileToUse(QWidget* parent, const QString& title);
    virtual QString folderToUse(QWidget* parent, const QString& title);
    /// One line, which begins as `text`. Empty if the user declines.
    virtual QString textToUse(QWidget* parent, const QString& title, const QString& text);
    virtual bool stopAndClose(QWidget* parent);
    /// Shows a page of HTML in the user's browser. Throws Error.
    virtual void openInBrowser(const std::string& html);
    virtual bool discardEdits(QWidget* parent);
    /// Shows plain text that the user must know before `action` is taken.
    virtual bool goAhead(QWidget* parent, const QString& title, const QString& text, const QString& action);
};

} // namespace neartie::ui
