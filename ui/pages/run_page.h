#pragma once

#include "models/live_run.h"
#include "models/selection.h"

#include <QWidget>
#include <map>

class QBoxLayout;
class QProgressBar;
class QPushButton;

namespace neartie::ui {

class FindingsView;
class Label;
class LiveCopies;
class ServerLogs;
class StepBars;
class Timeline;

/// A run as it goes: its progress, its servers and their logs, the current round, and the verdict so far.
class RunPage : public QWidget {
    Q_OBJECT
public:
    explicit RunPage(LiveRun& run);
    ~RunPage() override;

signals:
    void runRequested();
    void exploreRequested();

private:
    struct ArmRow {
        Arm arm;
        QWidget* widget;
        Label* state;
        Label* detail;
        std::map<int, QString> underway; ///< A line for each start that has not ended, by its pass.
    };

    QWidget* makeProgress();
    QWidget* makeSide();
    QWidget* makeRound();
    QWidget* makeTree();
    void offerSkipping();
    void addArm(const Arm& arm);
    void begin();
    void showServer(ArmId arm, int pass, ServerState state, const QString& detail);
    void showProgress(const Progress& progress);
    void showRound(const LiveUpdate& live);
    void nameRound(const QString& role, const LiveRound& round);
    void showSoFar(const ResultsPtr& results);
    void end();

    LiveRun& m_run;
    Selection m_soFar;
    std::map<Step, QPushButton*> m_skips;
    Step m_step = Step::Find;
    std::vector<ArmRow> m_arms;
    Label* m_title;
    Label* m_stage;
    Label* m_left;
    Label* m_where;
    Label* m_role = nullptr;
    Label* m_round;
    Label* m_prompt;
    Label* m_headline;
    Label* m_detail;
    QProgressBar* m_bar;
    StepBars* m_steps;
    QPushButton* m_explore;
    QPushButton* m_again;
    QPushButton* m_stop;
    QBoxLayout* m_armColumn;
    ServerLogs* m_logs;
    Timeline* m_timeline;
    LiveCopies* m_copies;
    FindingsView* m_findings;
};

} // namespace neartie::ui
