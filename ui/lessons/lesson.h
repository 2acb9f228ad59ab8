#pragma once

#include "kit/widgets.h"
#include "lessons/story.h"
#include "models/results.h"

#include <stop_token>

class QSlider;

namespace neartie::ui {

/// One lesson. From the top: a title, an introduction and a guess. Its controls and its result show once the learner
/// has guessed.
class Lesson : public Card {
public:
    const QString& title() const { return m_title; }
    /// Called when it is first shown. `sample` is the recording of a real llama-server that is built in.
    virtual void begin(const ResultsPtr& /*sample*/) {}

protected:
    /// `shownFirst` stands before the guess, and may be null.
    Lesson(QString title, const QString& introduction, const Guess& guess, const QString& explanation,
           QWidget* shownFirst = nullptr);

    /// What shows after the guess.
    QBoxLayout* result() const { return m_result; }

    /// Adds a slider to the controls. The label after it is for its value.
    std::pair<QSlider*, Label*> addSlider(const QString& text, const char* name, int least, int most, int value);
    QBoxLayout* controls() const { return m_controls; }
    void observe(const QString& text, Tone tone);

private:
    QLayout* makeGuess(const Guess& guess, QWidget* revealed);

    QString m_title;
    QBoxLayout* m_result = nullptr;
    QBoxLayout* m_controls;
    Label* m_observation;
};

/// Runs a short study and keeps no file. For a worker; throws Error if nothing answered.
ResultsPtr measureBriefly(const Study& study, const std::stop_token& stop);

Lesson* makeTokenLesson();
Lesson* makeTieLesson();
Lesson* makeBatchLesson();
Lesson* makeBugLesson();
Lesson* makeStoryLesson(const Chapter& chapter);

} // namespace neartie::ui
