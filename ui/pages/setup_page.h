#pragma once

#include "kit/worker.h"
#include "study/study_file.h"

#include <QWidget>

#include <map>

class QBoxLayout;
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
    void setStudy(const Study& study, const QString& origin);
    void setRunning(bool running);

signals:
    /// Both come only for a study without problems.
    void runRequested(const neartie::Study& study);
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
    void showProblems(const std::vector<StudyProblem>& problems);

    Study m_study;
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
    Worker m_checker;
};

/// The study with one more arm: a copy of `arm`, with these words added to its command.
Study withSwitches(Study study, int arm, const std::vector<std::string>& switches);

} // namespace neartie::ui
