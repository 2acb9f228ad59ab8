#pragma once

#include "model/study.h"

#include <QObject>

namespace neartie::ui {

class Card;
class IsolatePage;
class Measurements;
class PageStack;
class Selection;
class SetupPage;
class StudyEditing;

/// The measurements that follow from the results on show: resume the run, add an arm, or search for a cure.
class FollowUps : public QObject {
    Q_OBJECT
public:
    FollowUps(const Selection& selection, PageStack& pages, SetupPage& setup, IsolatePage& isolate,
              Measurements& measurements, StudyEditing& editing);

    void resume();
    /// Opens Setup with a copy of this arm that has the switches which its findings suggest.
    void addSuggestedArm(ArmId arm);
    void setUpIsolate(ArmId arm);

signals:
    void canResumeChanged(bool can);

private:
    /// The study behind some results.
    struct Source {
        Study study;
        Path recording;       ///< Empty if it cannot be resumed.
        bool ranHere = false; ///< It was run from this window, so the user knows its commands.
    };

    void addResumeBar();
    void updateResumeBar();
    Source sourceOfResults() const;
    void addArm(const Source& source, const Arm& base, const std::vector<std::string>& switches);

    const Selection& m_selection;
    PageStack& m_pages;
    SetupPage& m_setup;
    IsolatePage& m_isolate;
    Measurements& m_measurements;
    StudyEditing& m_editing;
    Source m_isolated; ///< What the Isolate page shows, which may no longer be the results on show.
    Card* m_resumeBar;
};

} // namespace neartie::ui
