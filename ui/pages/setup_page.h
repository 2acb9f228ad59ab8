#pragma once

#include "import/drafts.h"
#include "import/study_file.h"
#include "kit/theme.h"
#include "kit/worker.h"
#include "setup/arm_editor.h"

#include <QPointer>
#include <QWidget>

class QBoxLayout;
class QCheckBox;
class QPushButton;
class QScrollArea;

namespace neartie::ui {

class DesignEditor;
class EffortEditor;
class PromptsEditor;
class QuestionBar;

/// Edits a study. It has a field for every key.
class SetupPage : public QWidget {
    Q_OBJECT
public:
    SetupPage();
    /// `origin` says where the study came from, and what to look at before running it.
    /// With a `recording`, a run resumes that file, unless the user says otherwise.
    void setStudy(const Study& study, const QString& origin, const Path& recording = {});
    /// Offers to resume the recording of a run that has ended. False if the page now holds a different study.
    bool offerToResume(const Study& study, const Path& recording, bool ticked);
    void setRunning(bool running);
    /// Takes the server for this arm, and the prompts and settings, from a curl command. Other arms are kept.
    void takeCurl(const QString& command, int arm);
    void takePrompts(const Path& file);
    void takeModel(int arm, const Path& model);
    /// Whether it has edits that were neither saved nor run.
    bool modified() const;
    void markSaved(const Study& study) { m_saved = study; }
    /// A run of `study`, with its sweep expanded, has a recording. If it is the study here, the edits count as saved.
    void markRecorded(const Study& study);
    const EffortEditor& effort() const { return *m_effort; }

    /// A test launch is going, so no other server may start.
    bool testing() const { return m_testing; }
    void stopTest() { m_tester.stop(); }

signals:
    void compareFilesRequested();
    void promptFileRequested();
    void modelRequested(int arm, bool folder);
    void testingChanged();
    void failed(const QString& message);
    // These come only for a study without problems.
    void investigateRequested(const neartie::Study& study);
    void benchRequested(const neartie::Study& study);
    void runRequested(const neartie::Study& study, const neartie::Path& resume);
    void saveRequested(const neartie::Study& study);

private:
    enum class Then { Nothing, Run, Investigate, Bench, Save };

    QWidget* makeSettings();
    void ask(const Question& question);
    void offer(const Path& recording, bool ticked);
    void test(int index);
    void endTest(const QString& outcome, Tone tone, const std::vector<std::string>& models = {});
    void showTesting();
    void orderTabs();
    void showFirstProblem();
    void setArms(const std::vector<Arm>& arms, int focused);
    void insertArm(int index, Arm arm);
    Study read(std::vector<StudyProblem>& problems) const;
    std::vector<Arm> arms() const;
    void check(Then then);
    void outline();
    void showProblems(const std::vector<StudyProblem>& problems);

    Study m_saved;
    std::optional<Study> m_submitted; ///< The last that was sent to run, which therefore has no problems.
    Path m_recording;
    bool m_running = false;
    bool m_testing = false;
    QPointer<ArmEditor> m_tested;
    std::vector<ArmEditor*> m_arms;
    QBoxLayout* m_armColumn;
    QScrollArea* m_armArea = nullptr;
    QScrollArea* m_settingsArea = nullptr;
    Label* m_origin;
    Label* m_problemCount;
    Label* m_promptProblem;
    QuestionBar* m_questions = nullptr;
    DesignEditor* m_design;
    EffortEditor* m_effort = nullptr;
    PromptsEditor* m_prompts;
    QPushButton* m_run;
    QCheckBox* m_resume;
    Label* m_outline;
    Worker m_checker;
    Worker m_outliner;
    Worker m_reader;
    Worker m_tester;
};

/// The given part of the study with one more arm: `base` with these words added to its command, under a name that no
/// arm or trial has.
Study withArm(Study study, const Arm& base, const std::vector<std::string>& switches);

} // namespace neartie::ui
