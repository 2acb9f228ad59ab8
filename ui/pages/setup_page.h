#pragma once

#include "kit/worker.h"
#include "study/study_file.h"

#include <QWidget>

#include <map>

class QBoxLayout;
class QCheckBox;
class QFormLayout;
class QLineEdit;
class QPushButton;
class QScrollArea;
class QSpinBox;

namespace neartie::ui {

class ArmEditor;
class Label;
class PromptsEditor;

/// Edits a study. Keys that it has no field for are kept as they came.
class SetupPage : public QWidget {
    Q_OBJECT
public:
    SetupPage();
    /// `origin` says where the study came from, and what to look at before running it.
    /// With a `recording`, a run goes on with that file, unless the user says otherwise.
    void setStudy(const Study& study, const QString& origin, const Path& recording = {});
    void setRunning(bool running);
    /// Takes the server for this arm, and the prompts and settings, from a curl command. Other arms are kept.
    void takeCurl(const QString& command, int arm);
    void takePrompts(const Path& file);

signals:
    void promptFileRequested();
    void failed(const QString& message);
    /// Both come only for a study without problems.
    void runRequested(const neartie::Study& study, const neartie::Path& resume);
    void saveRequested(const neartie::Study& study);

private:
    enum class Then { Nothing, Run, Save };

    QWidget* makeSettings();
    void addSetting(QFormLayout* form, const QString& title, const std::string& key, QWidget* field,
                    const QString& hint);
    void setArms(const std::vector<Arm>& arms, int focused);
    void insertArm(int index, Arm arm);
    Study read(std::vector<StudyProblem>& problems) const;
    std::vector<Arm> arms() const;
    void check(Then then);
    void outline();
    void showProblems(const std::vector<StudyProblem>& problems);

    Study m_study;
    Path m_recording;
    std::vector<ArmEditor*> m_arms;
    std::map<std::string, Label*> m_problems;
    QBoxLayout* m_armColumn;
    QScrollArea* m_armArea = nullptr;
    Label* m_origin;
    Label* m_problemCount;
    Label* m_probes;
    QLineEdit* m_name;
    QLineEdit* m_widths;
    QSpinBox* m_rounds;
    QSpinBox* m_starts;
    QSpinBox* m_maxTokens;
    PromptsEditor* m_prompts;
    QPushButton* m_run;
    QCheckBox* m_resume;
    Label* m_outline;
    Worker m_checker;
    Worker m_outliner;
    Worker m_reader;
};

/// The study with one more arm: `base` with these words added to its command, under a name of its own.
Study withArm(Study study, const Arm& base, const std::vector<std::string>& switches);

} // namespace neartie::ui
