#include "pages/setup_page.h"

#include "base/text.h"
#include "import/curl_command.h"
#include "import/drafts.h"
#include "kit/strings.h"
#include "model/variations.h"
#include "report/plan_document.h"
#include "runner/test_launch.h"
#include "setup/design_editor.h"
#include "setup/effort_editor.h"
#include "setup/prompts_editor.h"
#include "setup/question_bar.h"
#include "store/prompt_file.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QTimer>

#include <QTextEdit>
#include <algorithm>
#include <utility>

namespace neartie::ui {

Study withArm(Study study, const Arm& base, const std::vector<std::string>& switches) {
    Arm added = withSwitches(base, switches);
    added.name = unusedArmName(study.arms, nameByDifference(study.arms.front(), added));
    added.sweepValue.clear();
    added.switches.clear();
    study = givenPartOf(std::move(study));
    study.arms.push_back(std::move(added));
    return study;
}

SetupPage::SetupPage()
    : m_armColumn(new QVBoxLayout), m_origin(new Label({}, Tone::Muted)), m_problemCount(new Label({}, Tone::Differs)),
      m_promptProblem(problemLabel("prompts")), m_design(new DesignEditor), m_prompts(new PromptsEditor),
      m_run(button(tr("Run"), "run", true)), m_resume(new QCheckBox), m_outline(new Label) {
    auto* title = new Label(tr("Set up a study"));
    title->setFont(scaledFont(font(), 1.35, true));
    m_origin->setMinimumWidth(200);
    m_problemCount->setWordWrap(false);
    auto* save = button(tr("Save as…"), "saveStudy");
    save->setShortcut(QKeySequence::Save);
    m_run->setShortcut(QKeySequence("Ctrl+R"));
    m_run->setToolTip("Ctrl+R");
    auto* investigate = button(tr("Investigate"), "investigate");
    investigate->setToolTip(tr(
        "In place of the plan below, look for the first arm's cause, smallest case and cure, for up to ten minutes"));
    connect(investigate, &QPushButton::clicked, this, [this] { check(Then::Investigate); });
    auto* bench = button(tr("Try it live"), "benchOfStudy");
    bench->setToolTip(tr("Open the bench on the first arm"));
    connect(bench, &QPushButton::clicked, this, [this] { check(Then::Bench); });
    connect(save, &QPushButton::clicked, this, [this] { check(Then::Save); });
    connect(m_run, &QPushButton::clicked, this, [this] { check(Then::Run); });
    auto* top = new Card(12);
    auto* words = new QVBoxLayout;
    words->addWidget(title);
    words->addWidget(m_origin);
    auto* bar = new QHBoxLayout;
    bar->addLayout(words, 1);
    bar->addWidget(m_problemCount);
    bar->addWidget(save);
    bar->addWidget(bench);
    bar->addWidget(investigate);
    bar->addWidget(m_run);
    top->column()->addLayout(bar);
    top->column()->addWidget(m_questions = new QuestionBar);
    connect(m_questions, &QuestionBar::chosen, this, &SetupPage::ask);
    connect(m_questions, &QuestionBar::filesWanted, this, &SetupPage::compareFilesRequested);
    m_resume->setObjectName("resume");
    connect(m_resume, &QCheckBox::toggled, this, &SetupPage::outline);
    top->column()->addWidget(m_resume);
    m_outline->setObjectName("outline");
    auto* design = new Card(12);
    design->column()->addWidget(heading(tr("What this design can show")));
    design->column()->addWidget(m_outline);

    auto* add = button(tr("Add arm"), "addArm");
    connect(add, &QPushButton::clicked, this, [this] { insertArm(static_cast<int>(m_arms.size()), {.name = "arm"}); });
    auto* armList = new QWidget;
    auto* listColumn = new QVBoxLayout(armList);
    listColumn->setContentsMargins(0, 0, 0, 0);
    listColumn->setSpacing(8);
    listColumn->addLayout(m_armColumn);
    listColumn->addWidget(add, 0, Qt::AlignLeft);
    listColumn->addStretch();
    m_armArea = scrolled(armList);
    m_armArea->setFocusPolicy(Qt::NoFocus);
    auto* left = new QWidget;
    auto* leftColumn = new QVBoxLayout(left);
    leftColumn->setContentsMargins(0, 0, 0, 0);
    leftColumn->addWidget(m_armArea, 1);
    leftColumn->addWidget(design);
    auto* body = new QSplitter;
    body->setObjectName("setupColumns");
    body->setChildrenCollapsible(false);
    body->addWidget(left);
    body->addWidget(makeSettings());
    body->setSizes({6500, 3500});
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(8);
    column->addWidget(top);
    column->addWidget(body, 1);
}

QWidget* SetupPage::makeSettings() {
    const auto edited = [this] { check(Then::Nothing); };
    connect(m_design, &DesignEditor::changed, this, edited);
    connect(m_prompts, &PromptsEditor::fileRequested, this, &SetupPage::promptFileRequested);
    connect(m_prompts, &PromptsEditor::changed, this, edited);
    auto* card = new Card(12);
    card->column()->addWidget(m_design);
    card->column()->addWidget(m_effort = new EffortEditor);
    connect(m_effort, &KeyForm::changed, this, edited);
    card->column()->addSpacing(6);
    card->column()->addWidget(m_prompts, 1);
    card->column()->addWidget(m_promptProblem);
    m_prompts->setMinimumHeight(11 * fontMetrics().height());
    m_settingsArea = scrolled(card);
    m_settingsArea->setFocusPolicy(Qt::NoFocus);
    m_settingsArea->setMinimumWidth(24 * fontMetrics().height());
    return m_settingsArea;
}

void SetupPage::setStudy(const Study& study, const QString& origin, const Path& recording) {
    m_reader.cancel();
    m_submitted.reset();
    offer(recording, true);
    m_origin->setText(origin);
    m_design->setStudy(study);
    m_prompts->setPrompts(study.prompts);
    setArms(study.arms, recording.empty() ? 0 : static_cast<int>(study.arms.size()) - 1);
    // Nothing is wrong with a form that nobody has touched yet.
    m_checker.cancel();
    showProblems({});
    outline();
    std::vector<StudyProblem> ignored;
    m_saved = read(ignored);
}

void SetupPage::ask(const Question& question) {
    std::vector<StudyProblem> unreadable;
    const Study study = question.appliedTo(read(unreadable));
    if (!unreadable.empty())
        return check(Then::Nothing);
    m_design->setStudy(study);
    m_prompts->setPrompts(study.prompts);
    if (study.arms.size() > m_arms.size()) {
        setArms(study.arms, static_cast<int>(study.arms.size()) - 1);
        m_origin->setText(
            study.arms.front().launched()
                ? tr("The second arm is a copy of the first. Add the flag to its command, or name the other build, and press Run.")
                : tr("The second arm is a copy of the first. Enter the other server's URL, and press Run."));
    } else if (question.probes.empty()) {
        m_origin->setText(
            tr("Run finds the cause. Investigate goes on to the smallest case, the operator and the cure."));
    }
    m_resume->setChecked(false);
    outline();
}

void SetupPage::offer(const Path& recording, bool ticked) {
    m_recording = recording;
    m_resume->setText(tr("Go on with %1, and keep what it has measured")
                          .arg(shown(shortened(recording.filename().string(), 60)).replace("&", "&&")));
    m_resume->setHidden(recording.empty());
    m_resume->setChecked(ticked && !recording.empty());
}

bool SetupPage::offerToResume(const Study& study, const Path& recording, bool ticked) {
    if (!m_submitted || expandSweep(*m_submitted) != study)
        return false;
    offer(recording, ticked);
    m_origin->setText(tr(
        "This study was run. To go on with its recording, you may add arms, raise the starts, and mend an arm that never started."));
    return true;
}

bool SetupPage::modified() const {
    std::vector<StudyProblem> unreadable;
    return !m_arms.empty() && (read(unreadable) != m_saved || !unreadable.empty());
}

void SetupPage::markRecorded(const Study& study) {
    std::vector<StudyProblem> ignored;
    const Study edited = read(ignored);
    if (m_submitted == edited && expandSweep(edited) == study)
        m_saved = edited;
}

void SetupPage::takeModel(int arm, const Path& model) {
    m_arms.at(arm)->setModel(model.string());
}

void SetupPage::test(int index) {
    if (m_testing)
        return stopTest();
    check(Then::Nothing);
    std::vector<StudyProblem> unreadable;
    const Study study = read(unreadable);
    m_testing = true;
    m_tested = m_arms.at(index);
    m_tested->showTest(tr("Waiting for the server…"), Tone::Muted);
    m_tester.request(
        [study, index, readable = unreadable.empty()](const std::stop_token& stop) -> std::optional<LaunchReport> {
            if (!readable || std::ranges::count(findProblems(study), index, &StudyProblem::arm) > 0)
                throw Error("Mend the marked fields first.");
            try {
                return testLaunch(study, index, stop);
            } catch (const Cancelled&) {
                return std::nullopt;
            }
        },
        [this](const std::optional<LaunchReport>& report) {
            if (!report)
                return endTest(tr("The test was stopped."), Tone::Muted);
            endTest(tr("✓ Ready after %1 s. Engine: %2. It lists %3.")
                        .arg(QString::number(report->readySeconds, 'f', 1), shown(report->engine),
                             shown(counted(report->models.size(), "model"))),
                    Tone::Agrees, report->models);
        },
        [this](const QString& message) { endTest("⚠ " + message, Tone::Differs); });
    emit testingChanged();
}

void SetupPage::endTest(const QString& outcome, Tone tone, const std::vector<std::string>& models) {
    m_testing = false;
    if (m_tested)
        m_tested->showTest(outcome, tone, models);
    emit testingChanged();
}

void SetupPage::showTesting() {
    using enum ArmEditor::Testing;
    for (ArmEditor* editor : m_arms)
        editor->setTesting(m_testing && editor == m_tested ? Underway : m_running ? Impossible : Possible);
}

/// Arms are made after the rest of the page, and would otherwise come last.
void SetupPage::orderTabs() {
    QWidget* previous = m_resume;
    const auto append = [&previous](QWidget* part) {
        QList<QWidget*> stops;
        for (QWidget* each = part->nextInFocusChain(); each != part; each = each->nextInFocusChain())
            if (part->isAncestorOf(each) && (each->focusPolicy() & Qt::TabFocus) != 0 && each->focusProxy() == nullptr)
                stops << each;
        for (QWidget* each : stops)
            setTabOrder(std::exchange(previous, each), each);
    };
    for (ArmEditor* editor : m_arms)
        append(editor);
}

void SetupPage::showFirstProblem() {
    QWidget* field = m_effort->faultyField() != nullptr ? m_effort->faultyField() : m_design->faultyField();
    for (auto editor = m_arms.rbegin(); editor != m_arms.rend(); ++editor)
        if (QWidget* faulty = (*editor)->faultyField())
            field = faulty;
    if (field == nullptr)
        field = m_prompts;
    field->setFocus();
    (m_armArea->isAncestorOf(field) ? m_armArea : m_settingsArea)->ensureWidgetVisible(field);
}

void SetupPage::takeCurl(const QString& command, int arm) {
    // It reads the disk if the command names an @file.
    m_reader.request(
        [text = command.toStdString(), all = arms(), arm, folder = m_saved.folder](const std::stop_token&) {
            const PastedStudy pasted = studyFromCurl(text, folder);
            Study study = pasted.study;
            Arm server = study.arms.at(0);
            if (all.size() > 1)
                server.name = all.at(arm).name;
            study.arms = all;
            study.arms.at(arm) = server;
            study.folder = folder;
            return std::pair(study, pasted.caveat());
        },
        [this](const auto& read) {
            const Study kept = m_saved;
            setStudy(
                read.first,
                tr("From a curl command, which was read and not run. Run sends its request to the URL below, as it is and in a neutral form. %1")
                    .arg(shown(read.second)));
            m_saved = kept;
        },
        [this](const QString& message) { emit failed(message); });
}

void SetupPage::takePrompts(const Path& file) {
    m_reader.request([file](const std::stop_token&) { return loadPrompts(file); },
                     [this](const PromptSet& set) {
                         m_prompts->setPrompts(set.prompts);
                         if (!set.note.empty()) {
                             m_origin->setText(shown(set.note));
                         }
                         check(Then::Nothing);
                     },
                     [this](const QString& message) { emit failed(message); });
}

void SetupPage::setRunning(bool running) {
    m_running = running;
    m_run->setEnabled(!running);
    showTesting();
}

void SetupPage::setArms(const std::vector<Arm>& arms, int focused) {
    setFocusProxy(nullptr);
    stopTest();
    for (ArmEditor* editor : std::exchange(m_arms, {})) {
        editor->hide();
        editor->deleteLater();
    }
    for (const Arm& arm : arms) {
        const int index = static_cast<int>(m_arms.size());
        ArmEditor* editor = m_arms.emplace_back(
            new ArmEditor(arm, index, arms.size() > 1 ? ArmEditor::Place::AmongOthers : ArmEditor::Place::Only));
        m_armColumn->addWidget(editor);
        if (index > 0 && arm.name.starts_with(nameByDifference(arms.front(), arm)))
            editor->nameByItsDifference();
        connect(editor, &ArmEditor::changed, this, [this] { check(Then::Nothing); });
        connect(editor, &ArmEditor::curlPasted, this,
                [this, index](const QString& command) { takeCurl(command, index); });
        connect(editor, &ArmEditor::testRequested, this, [this, index] { test(index); });
        connect(editor, &ArmEditor::modelRequested, this,
                [this, index](bool folder) { emit modelRequested(index, folder); });
        connect(editor, &ArmEditor::duplicateRequested, this,
                [this, index] { insertArm(index + 1, this->arms().at(index)); });
        connect(editor, &ArmEditor::removeRequested, this, [this, index] {
            std::vector<Arm> kept = this->arms();
            kept.erase(kept.begin() + index);
            setArms(kept, std::max(index - 1, 0));
            check(Then::Nothing);
        });
        if (index == focused) {
            setFocusProxy(editor);
            QTimer::singleShot(0, editor, [this, editor] {
                if (editor->isVisible())
                    editor->setFocus();
                // Flags are typed at the end of a command.
                if (auto* command = qobject_cast<QTextEdit*>(editor->focusProxy()))
                    command->moveCursor(QTextCursor::End);
                m_armArea->ensureWidgetVisible(editor);
            });
        }
    }
    showTesting();
    orderTabs();
}

void SetupPage::insertArm(int index, Arm arm) {
    m_checker.cancel();
    std::vector<Arm> all = arms();
    arm.name = unusedArmName(all, nameByDifference(all.front(), arm));
    all.insert(all.begin() + index, std::move(arm));
    setArms(all, index);
    outline();
}

std::vector<Arm> SetupPage::arms() const {
    std::vector<StudyProblem> ignored;
    return read(ignored).arms;
}

Study SetupPage::read(std::vector<StudyProblem>& problems) const {
    Study study = m_design->study(problems);
    study.prompts = m_prompts->prompts(problems);
    study.arms.clear();
    for (const ArmEditor* editor : m_arms)
        study.arms.push_back(editor->arm(problems));
    return study;
}

void SetupPage::outline() {
    // The first study sets the other fields before its arms.
    if (m_arms.empty())
        return;
    std::vector<StudyProblem> unreadable;
    Study study = read(unreadable);
    for (std::size_t index = 1; index < m_arms.size(); ++index)
        study.arms[index].name =
            m_arms[index]->compareWith({study.arms.begin(), study.arms.begin() + static_cast<std::ptrdiff_t>(index)});
    m_questions->showFor(study);
    const auto tell = [this](const QString& text) { m_outline->setText(text); };
    m_outliner.request(
        [study, readable = unreadable.empty(), resumes = m_resume->isChecked()](const std::stop_token&) {
            if (!readable || !findProblems(study).empty())
                return tr("This is told once the study is complete, with about how long it will take.");
            QString text = shownLines(join(outlineOf(study).sentences, "\n"));
            if (resumes)
                text += tr("\nThese figures count the arms that are measured already, so the run will be shorter.");
            return text;
        },
        tell, tell);
}

void SetupPage::check(Then then) {
    outline();
    std::vector<StudyProblem> unreadable;
    const Study study = read(unreadable);
    m_effort->addProblems(unreadable);
    m_checker.request(
        [study, unreadable](const std::stop_token&) { return unreadable.empty() ? findProblems(study) : unreadable; },
        [this, study, then](const std::vector<StudyProblem>& problems) {
            showProblems(problems);
            if (problems.empty() && (then == Then::Run || then == Then::Investigate))
                m_submitted = study;
            if (problems.empty() && then == Then::Run)
                emit runRequested(study, m_resume->isChecked() ? m_recording : Path());
            else if (problems.empty() && then == Then::Investigate)
                emit investigateRequested(study);
            else if (problems.empty() && then == Then::Bench)
                emit benchRequested(study);
            else if (problems.empty() && then == Then::Save)
                emit saveRequested(study);
            else if (then != Then::Nothing)
                showFirstProblem();
        },
        [this](const QString& message) {
            showProblems({{-1, "", message.toStdString()}});
        });
}

void SetupPage::showProblems(const std::vector<StudyProblem>& problems) {
    std::vector<StudyProblem> others, ofEffort;
    m_effort->addProblems(ofEffort);
    m_effort->showProblems(ofEffort);
    QStringList ofPrompts;
    for (const StudyProblem& problem : problems) {
        if (problem.key == "prompts")
            ofPrompts << "⚠ " + shown(problem.message);
        else if (std::ranges::count(ofEffort, problem.key, &StudyProblem::key) == 0)
            others.push_back(problem);
    }
    m_promptProblem->say(ofPrompts.join('\n'));
    m_design->showProblems(others);
    for (ArmEditor* editor : m_arms)
        editor->showProblems(problems);
    m_problemCount->say(problems.empty() ? QString() : "⚠ " + shown(counted(problems.size(), "problem")) + "  ");
}

} // namespace neartie::ui
