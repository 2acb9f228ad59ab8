#pragma once

#include "models/live_isolation.h"

#include <QWidget>

class QBoxLayout;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace neartie::ui {

class ArmEditor;
class Card;
class Label;
class RowTable;

/// The search for the switches that make an arm repeat: what will be run, each trial, and the cure.
class IsolatePage : public QWidget {
    Q_OBJECT
public:
    explicit IsolatePage(LiveIsolation& search);
    /// Runs nothing. `origin` says what to look at before starting.
    void setArm(const Study& study, ArmId arm, const std::vector<std::string>& candidates, const QString& origin);
    /// Whether any server is being measured, here or in a run.
    void setBusy(bool busy);

signals:
    /// The study has just the one arm.
    void searchRequested(const neartie::Study& study, const std::vector<std::string>& candidates);
    void openRequested(const neartie::Path& recording);
    void addArmRequested(const neartie::Arm& base, const std::vector<std::string>& words);

private:
    QWidget* makeTitle();
    QWidget* makeInputs();
    QWidget* makeTrials();
    QWidget* makeResult();
    void requestSearch();
    void clearTrials();
    void showProgress(const Progress& progress);
    void addTrial(const Trial& trial);
    void openTrial();
    void end(const Isolation& result, const QString& error);

    Study m_study;
    std::vector<Trial> m_trials;
    std::vector<std::string> m_cure; ///< As words for the command.
    ArmEditor* m_arm = nullptr;
    QWidget* m_inputs = nullptr;
    QBoxLayout* m_armColumn;
    Label* m_title;
    Label* m_origin;
    Label* m_trying;
    Label* m_stage;
    Label* m_headline;
    Label* m_summary;
    Card* m_result;
    QPlainTextEdit* m_candidates;
    QProgressBar* m_bar;
    RowTable* m_table;
    QPushButton* m_start;
    QPushButton* m_stop;
    QPushButton* m_open;
    QPushButton* m_add;
};

} // namespace neartie::ui
