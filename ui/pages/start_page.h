#pragma once

#include "import/workload_study.h"
#include "kit/worker.h"
#include "model/study.h"

#include <QWidget>

namespace neartie::ui {

class Label;
class RecentList;
class TextField;

class StartPage : public QWidget {
    Q_OBJECT
public:
    StartPage();
    RecentList& recent() const { return *m_recent; }

signals:
    void newStudyRequested();
    void openRequested();
    void benchRequested(const neartie::Study& study);
    void demoRequested();
    void sampleRequested();
    void learnRequested();
    void recordRequested();
    void studyPasted(const neartie::PastedStudy& read, bool run);

private:
    enum class Then { Nothing, Edit, Run, Bench };

    QWidget* makePaste();
    QLayout* makeChoices();
    void read(Then then);

    TextField* m_paste;
    Label* m_reading;
    RecentList* m_recent;
    Worker m_reader;
};

} // namespace neartie::ui
