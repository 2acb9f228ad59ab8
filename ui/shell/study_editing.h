#pragma once

#include "import/workload_study.h"
#include "model/study.h"

#include <QObject>

namespace neartie::ui {

class Dialogs;
class Documents;
class Measurements;
class PageStack;
class SetupPage;

/// Puts studies on the Setup page without losing unsaved edits, and carries out what that page asks for.
class StudyEditing : public QObject {
    Q_OBJECT
public:
    StudyEditing(SetupPage& setup, PageStack& pages, Measurements& measurements, Documents& documents,
                 Dialogs& dialogs);

    /// Asks the user if edits would be lost. If they keep the edits, this turns to Setup and returns false.
    bool mayDiscardEdits();
    /// Shows the study in Setup, with the arguments of SetupPage::setStudy. False if the user kept their edits instead.
    bool edit(const Study& study, const QString& origin, const Path& recording = {});
    void newStudy();
    void runDemo();
    /// With `run`, the study is also investigated.
    void takePasted(const PastedStudy& read, bool run);
    void takeWorkload(const PastedStudy& read, const Path& file);

private:
    /// If the workload has calls, this asks the user whether they may be sent.
    PastedStudy withAllowedCalls(PastedStudy read);
    void askForPrompts();
    void askForModel(int arm, bool folder);
    void askToSave(const Study& study);

    SetupPage& m_setup;
    PageStack& m_pages;
    Measurements& m_measurements;
    Documents& m_documents;
    Dialogs& m_dialogs;
};

} // namespace neartie::ui
