#pragma once

#include "models/run_request.h"

#include <QWidget>

class QBoxLayout;
class QPlainTextEdit;
class QPushButton;

namespace neartie::ui {

class ArmEditor;
class Label;

/// Sets up a search for the switches that make an arm repeat. It then runs on the Run page.
class IsolatePage : public QWidget {
    Q_OBJECT
public:
    IsolatePage();
    /// Runs nothing. The search is for the study's first arm, and `origin` says what to look at before starting.
    void setStudy(const Study& study, const Path& recording, const QString& origin);
    /// Whether any server is being measured.
    void setBusy(bool busy);

signals:
    void searchRequested(const neartie::ui::RunRequest& request);

private:
    QWidget* makeTitle();
    QWidget* makeCandidates();
    void requestSearch();

    Study m_study;
    Path m_recording;
    ArmEditor* m_arm = nullptr;
    QBoxLayout* m_armColumn;
    Label* m_title;
    Label* m_origin;
    QPlainTextEdit* m_candidates;
    QPushButton* m_start;
};

} // namespace neartie::ui
