#pragma once

#include <QWidget>

namespace neartie::ui {

class StartPage : public QWidget {
    Q_OBJECT
public:
    StartPage();

signals:
    void newStudyRequested();
    void openRequested();
    void demoRequested();
    void learnRequested();
    void pasteRequested();
};

} // namespace neartie::ui
