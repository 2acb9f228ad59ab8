#include "kit/dialogs.h"
#include "base/error.h"
#include "kit/strings.h"

#include <QDesktopServices>
#include <QFileDialog>
#include <QInputDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QUrl>

namespace neartie::ui {

QStringList Dialogs::filesToOpen(QWidget* parent) {
    return QFileDialog::getOpenFileNames(
        parent, QObject::tr("Open"), {},
        QObject::tr("All files (*);;Studies, recordings and bundles (*.toml *.neartie *.zip)"));
}

QString Dialogs::fileToSave(QWidget* parent, const QString& title, const QString& stem, const QString& suffix) {
    QFileDialog dialog(parent, title, {}, "*." + suffix);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffix);
    dialog.selectFile(QString(stem).replace('/', '-') + "." + suffix);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

bool Dialogs::stopAndClose(QWidget* parent) {
    QMessageBox box(
        QMessageBox::Question, QObject::tr("Neartie is measuring"),
        QObject::tr("Stop and close? The servers that Neartie launched are ended, and what was measured is kept."),
        QMessageBox::NoButton, parent);
    const QPushButton* stop = box.addButton(QObject::tr("Stop and close"), QMessageBox::DestructiveRole);
    box.setDefaultButton(box.addButton(QObject::tr("Keep running"), QMessageBox::RejectRole));
    box.exec();
    return box.clickedButton() == stop;
}

QString Dialogs::fileToUse(QWidget* parent, const QString& title) {
    return QFileDialog::getOpenFileName(parent, title);
}

QString Dialogs::folderToUse(QWidget* parent, const QString& title) {
    return QFileDialog::getExistingDirectory(parent, title);
}

QString Dialogs::textToUse(QWidget* parent, const QString& title, const QString& text) {
    return QInputDialog::getText(parent, title, title + ":", QLineEdit::Normal, text);
}

bool Dialogs::goAhead(QWidget* parent, const QString& title, const QString& text, const QString& action) {
    QMessageBox box(QMessageBox::Warning, title, text, QMessageBox::Cancel, parent);
    box.setTextFormat(Qt::PlainText);
    const QPushButton* go = box.addButton(action, QMessageBox::AcceptRole);
    box.setDefaultButton(QMessageBox::Cancel);
    box.exec();
    return box.clickedButton() == go;
}

void Dialogs::openInBrowser(const std::string& html) {
    // The browser reads the file later, so it stays for as long as the program runs.
    static const TemporaryFolder folder;
    const Path file = unusedPath(folder.path(), "report", ".html");
    writeFile(file, html);
    if (!QDesktopServices::openUrl(QUrl::fromLocalFile(fromPath(file))))
        throw Error("No browser could be started. Open report.html from the ZIP.");
}

bool Dialogs::discardEdits(QWidget* parent) {
    QMessageBox box(QMessageBox::Question, QObject::tr("The study is not saved"),
                    QObject::tr("The study in Setup has edits that were neither saved nor run. Discard them?"),
                    QMessageBox::NoButton, parent);
    const QPushButton* discard = box.addButton(QObject::tr("Discard the edits"), QMessageBox::DestructiveRole);
    box.setDefaultButton(box.addButton(QObject::tr("Back to Setup"), QMessageBox::RejectRole));
    box.exec();
    return box.clickedButton() == discard;
}

} // namespace neartie::ui
