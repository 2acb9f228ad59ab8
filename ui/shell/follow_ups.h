#pragma once

#include "observation/comparer.h"

#include <QObject>

class QPushButton;

namespace neartie::ui {

class BenchVisits;
class Card;
class Dialogs;
class Measurements;
class PageStack;
class Selection;
class SetupPage;
class StudyEditing;

/// The measurements that follow from the results on show: resume the run, add an arm, search for a cure, or trace.
class FollowUps : public QObject {
    Q_OBJECT
public:
    FollowUps(const Selection& selection, PageStack& pages, SetupPage& setup, Measurements& measurements,
              StudyEditing& editing, Dialogs& dialogs);

    void resume();
    /// Does what the findings advise.
    void followAdvice();
    /// Opens Setup with the arm that the findings suggest.
    void addSuggestedArm();
    /// Investigates this arm, with these switches of the user's. The control goes on in its recording.
    void investigate(ArmId arm, const std::vector<std::string>& switches);
    void trace(const Pair& pair);
    /// Opens the bench on the selected request, with its answer begun by these words.
    void askAgain(BenchVisits& bench, const std::string& beginning);
    /// Opens it on the tries that the recording has.
    void showTries(BenchVisits& bench);

signals:
    void canResumeChanged(bool can);
    void exportRequested();

private:
    /// The study behind some results.
    struct Source {
        Study study;          ///< With the recording's ids, so with all that an investigation added.
        Path recording;       ///< Empty if it cannot be resumed.
        bool ranHere = false; ///< It was run from this window, so the user knows its commands.
    };

    void measureServerOnPort(int port);
    void editCommand();
    void addResumeBar();
    void updateResumeBar();
    Source sourceOfResults() const;

    const Selection& m_selection;
    PageStack& m_pages;
    SetupPage& m_setup;
    Measurements& m_measurements;
    StudyEditing& m_editing;
    Dialogs& m_dialogs;
    Card* m_resumeBar;
    QPushButton *m_measurePort = nullptr, *m_edit = nullptr, *m_resume = nullptr;
};

} // namespace neartie::ui
