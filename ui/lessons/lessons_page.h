#pragma once

#include "kit/worker.h"
#include "models/results.h"

#include <QWidget>

class QListWidget;
class QPushButton;
class QStackedWidget;

namespace neartie::ui {

class Lesson;
class Notice;

/// The story of a traced recording, lesson by lesson. That of the built-in one has more lessons, to try things out.
class LessonsPage : public QWidget {
    Q_OBJECT

public:
    LessonsPage();

    /// In place of the built-in recording. It must have a story.
    void tell(const ResultsPtr& results);

signals:
    void exploreRequested(const neartie::ui::ResultsPtr& told);
    void exportRequested(const neartie::ui::ResultsPtr& told);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeSide();
    QLayout* makeBackAndNext();
    void tellSample();
    void setLessons(const ResultsPtr& results, bool isSample);
    void add(Lesson* lesson);
    void beginCurrent();

    QListWidget* m_list;
    QStackedWidget* m_lessons;
    Notice* m_notice;
    QPushButton* m_toSample;
    ResultsPtr m_told;
    std::vector<bool> m_begun;
    Worker m_reader;
};

} // namespace neartie::ui
