#include "pages/setup_page.h"

#include "base/text.h"
#include "kit/strings.h"
#include "pages/arm_editor.h"
#include "pages/prompts_editor.h"
#include "report/plan_document.h"
#include "study/command_line.h"
#include "study/curl_command.h"
#include "study/prompt_file.h"
#include "study/variations.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSpinBox>
#include <QTimer>

#include <algorithm>
#include <limits>
#include <utility>

namespace neartie::ui {
namespace {

std::string unusedArmName(const std::vector<Arm>& arms, const std::string& wanted) {
    std::string name = wanted;
    for (int number = 2; std::ranges::find(arms, name, &Arm::name) != arms.end(); ++number)
        name = wanted + " " + std::to_string(number);
    return name;
}

std::vector<int> parseWidths(QString text, std::vector<StudyProblem>& problems) {
    std::vector<int> widths;
    for (const QString& word : text.replace(',', ' ').split(' ', Qt::SkipEmptyParts)) {
        bool number = false;
        widths.push_back(word.toInt(&number));
        if (!number) {
            problems.push_back({-1, "widths", "Give whole numbers, such as 1, 2, 4, 8."});
            return {1};
        }
    }
    return widths;
}

} // namespace

Study withArm(Study study, const Arm& base, const std::vector<std::string>& switches) {
    Arm added = withSwitches(base, switches);
    added.name = unusedArmName(study.arms, switches.empty() ? base.name : joinCommand(switches));
    added.sweepValue.clear();
    study.arms.push_back(std::move(added));
    return study;
}

SetupPage::SetupPage()
    : m_armColumn(new QVBoxLayout), m_origin(new Label({}, Tone::Muted)), m_problemCount(new Label({}, Tone::Differs)),
      m_probes(new Label({}, Tone::Muted)), m_name(new QLineEdit), m_widths(new QLineEdit), m_rounds(new QSpinBox),
      m_starts(new QSpinBox), m_maxTokens(new QSpinBox), m_prompts(new PromptsEditor),
      m_run(button(tr("Run"), "run", true)), m_resume(new QCheckBox), m_outline(new Label) {
    auto* title = new Label(tr("Set up a study"));
    title->setFont(scaledFont(font(), 1.35, true));
    m_origin->setMinimumWidth(200);
    m_problemCount->setWordWrap(false);
    auto* save = button(tr("Save as…"), "saveStudy");
    save->setShortcut(QKeySequence::Save);
    m_run->setShortcut(QKeySequence("Ctrl+R"));
    m_run->setToolTip("Ctrl+R");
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
    bar->addWidget(m_run);
    top->column()->addLayout(bar);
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
    auto* body = new QHBoxLayout;
    auto* left = new QVBoxLayout;
    left->addWidget(m_armArea, 1);
    left->addWidget(design);
    body->addLayout(left, 2);
    body->addWidget(makeSettings(), 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(8);
    column->addWidget(top);
    column->addLayout(body, 1);
}

QWidget* SetupPage::makeSettings() {
    auto* card = new Card(12);
    auto* form = new QFormLayout;
    form->setVerticalSpacing(5);
    addSetting(form, tr("Name"), "name", m_name, tr("The recording is named after it"));
    addSetting(form, tr("Widths"), "widths", m_widths, tr("How many requests are released together"));
    addSetting(form, tr("Rounds"), "rounds", m_rounds, tr("How often each width is tried"));
    addSetting(form, tr("Starts"), "starts", m_starts, tr("How often each server is launched"));
    addSetting(form, tr("Max tokens"), "request.max_tokens", m_maxTokens, tr("The length of an answer"));
    const auto edited = [this] { check(Then::Nothing); };
    for (QSpinBox* box : {m_rounds, m_starts, m_maxTokens}) {
        // The limits are findProblems' to judge.
        box->setRange(0, std::numeric_limits<int>::max());
        connect(box, &QSpinBox::valueChanged, this, edited);
    }
    connect(m_widths, &QLineEdit::textChanged, this, edited);
    connect(m_prompts, &PromptsEditor::fileRequested, this, &SetupPage::promptFileRequested);
    connect(m_prompts, &PromptsEditor::changed, this, edited);
    card->column()->addWidget(heading(tr("Study")));
    card->column()->addLayout(form);
    card->column()->addWidget(m_probes);
    card->column()->addWidget(m_problems[""] = problemLabel(""));
    card->column()->addSpacing(6);
    card->column()->addWidget(m_prompts, 1);
    card->column()->addWidget(m_problems["prompts"] = problemLabel("prompts"));
    return card;
}

void SetupPage::addSetting(QFormLayout* form, const QString& title, const std::string& key, QWidget* field,
                           const QString& hint) {
    field->setObjectName(shown(key));
    field->setAccessibleName(title);
    field->setToolTip(plainTip(hint));
    auto* stack = new QVBoxLayout;
    stack->addWidget(field);
    stack->addWidget(m_problems[key] = problemLabel(key));
    form->addRow(title, stack);
}

void SetupPage::setStudy(const Study& study, const QString& origin, const Path& recording) {
    m_reader.cancel();
    m_recording = recording;
    m_resume->setText(tr("Go on with %1, and do not measure its arms again")
                          .arg(shown(shortened(recording.filename().string(), 60)).replace("&", "&&")));
    m_resume->setHidden(recording.empty());
    m_resume->setChecked(!recording.empty());
    m_study = study;
    m_origin->setText(origin);
    m_name->setText(shown(study.name));
    QStringList widths;
    for (const int width : study.widths)
        widths << QString::number(width);
    m_widths->setText(widths.join(", "));
    m_rounds->setValue(study.rounds);
    m_starts->setValue(study.starts);
    m_maxTokens->setValue(study.request.maxTokens);
    QString probes = tr("Probes: %1.").arg(study.probes.empty() ? tr("the default ones") : shown(listed(study.probes)));
    if (study.sweep)
        probes += tr("\nSweep of %1: %2.").arg(shown(study.sweep->name), shown(listed(study.sweep->values)));
    m_probes->setText(probes);
    m_prompts->setPrompts(study.prompts);
    setArms(study.arms, recording.empty() ? 0 : static_cast<int>(study.arms.size()) - 1);
    // Nothing is wrong with a form that nobody has touched yet.
    m_checker.cancel();
    showProblems({});
    outline();
}

void SetupPage::takeCurl(const QString& command, int arm) {
    // It reads the disk if the command names an @file.
    m_reader.request(
        [text = command.toStdString(), all = arms(), arm, folder = m_study.folder](const std::stop_token&) {
            Study study = studyFromCurl(text, folder);
            Arm server = study.arms.at(0);
            if (all.size() > 1)
                server.name = all.at(arm).name;
            study.arms = all;
            study.arms.at(arm) = server;
            study.folder = folder;
            return study;
        },
        [this](const Study& study) {
            setStudy(
                study,
                tr("From a curl command, which was read and not run. Run sends its request to the URL below, as it is and in a neutral form."));
        },
        [this](const QString& message) { emit failed(message); });
}

void SetupPage::takePrompts(const Path& file) {
    m_reader.request([file](const std::stop_token&) { return loadPrompts(file); },
                     [this](const std::vector<Prompt>& prompts) {
                         m_prompts->setPrompts(prompts);
                         check(Then::Nothing);
                     },
                     [this](const QString& message) { emit failed(message); });
}

void SetupPage::setRunning(bool running) {
    m_run->setEnabled(!running);
}

void SetupPage::setArms(const std::vector<Arm>& arms, int focused) {
    setFocusProxy(nullptr);
    for (ArmEditor* editor : std::exchange(m_arms, {})) {
        editor->hide();
        editor->deleteLater();
    }
    for (const Arm& arm : arms) {
        const int index = static_cast<int>(m_arms.size());
        ArmEditor* editor = m_arms.emplace_back(
            new ArmEditor(arm, index, arms.size() > 1 ? ArmEditor::Place::AmongOthers : ArmEditor::Place::Only));
        m_armColumn->addWidget(editor);
        connect(editor, &ArmEditor::changed, this, [this] { check(Then::Nothing); });
        connect(editor, &ArmEditor::curlPasted, this,
                [this, index](const QString& command) { takeCurl(command, index); });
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
                m_armArea->ensureWidgetVisible(editor);
            });
        }
    }
}

void SetupPage::insertArm(int index, Arm arm) {
    m_checker.cancel();
    std::vector<Arm> all = arms();
    arm.name = unusedArmName(all, arm.name);
    all.insert(all.begin() + index, std::move(arm));
    setArms(all, index);
    outline();
}

std::vector<Arm> SetupPage::arms() const {
    std::vector<StudyProblem> ignored;
    return read(ignored).arms;
}

Study SetupPage::read(std::vector<StudyProblem>& problems) const {
    Study study = m_study;
    if (m_name->text() != shown(m_study.name))
        study.name = m_name->text().trimmed().toStdString();
    study.widths = parseWidths(m_widths->text(), problems);
    study.rounds = m_rounds->value();
    study.starts = m_starts->value();
    study.request.maxTokens = m_maxTokens->value();
    study.prompts = m_prompts->prompts();
    study.arms.clear();
    for (const ArmEditor* editor : m_arms)
        study.arms.push_back(editor->arm(problems));
    return study;
}

void SetupPage::outline() {
    std::vector<StudyProblem> unreadable;
    const Study study = read(unreadable);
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
    m_checker.request(
        [study, unreadable](const std::stop_token&) { return unreadable.empty() ? findProblems(study) : unreadable; },
        [this, study, then](const std::vector<StudyProblem>& problems) {
            showProblems(problems);
            if (problems.empty() && then == Then::Run)
                emit runRequested(study, m_resume->isChecked() ? m_recording : Path());
            else if (problems.empty() && then == Then::Save)
                emit saveRequested(study);
            else if (then != Then::Nothing && problems.front().arm >= 0)
                m_armArea->ensureWidgetVisible(m_arms.at(problems.front().arm));
        },
        [this](const QString& message) {
            showProblems({{-1, "", message.toStdString()}});
        });
}

void SetupPage::showProblems(const std::vector<StudyProblem>& problems) {
    placeProblems(m_problems, problems, -1);
    for (ArmEditor* editor : m_arms)
        editor->showProblems(problems);
    m_problemCount->say(problems.empty() ? QString() : "⚠ " + shown(counted(problems.size(), "problem")) + "  ");
}

} // namespace neartie::ui
