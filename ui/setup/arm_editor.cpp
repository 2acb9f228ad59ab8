#include "setup/arm_editor.h"

#include "base/text.h"
#include "engines/engine.h"
#include "import/curl_command.h"
#include "import/drafts.h"
#include "kit/strings.h"
#include "model/command_line.h"
#include "setup/place_field.h"
#include "setup/text_field.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>

namespace neartie::ui {

ArmEditor::ArmEditor(const Arm& arm, int index, Place place)
    : Card(12), m_arm(arm), m_edits(keytext::editsText(arm.edits)), m_index(index), m_form(new KeyForm(index)),
      m_test(button({}, "testLaunch")), m_problem(problemLabel("")), m_differences(new Label({}, Tone::Accent)),
      m_outcome(new Label) {
    m_differences->setObjectName("differences");
    m_outcome->setObjectName("testOutcome");
    column()->addLayout(makeTitle(place));
    for (Label* label : {m_differences, m_problem, m_outcome}) {
        label->setMinimumWidth(100);
        column()->addWidget(label);
        label->hide();
    }
    column()->addWidget(m_form);
    addKeys();
    addRequestKeys();
    m_form->reload();
    connect(m_form, &KeyForm::changed, this, &ArmEditor::changed);
    // What a test launch said was of the arm as it was then.
    connect(m_form, &KeyForm::changed, this, [this] { m_outcome->say({}); });
    if (place != Place::Alone)
        watchPastes();
    setTesting(Testing::Possible);
    setFocusProxy(m_command);
}

QBoxLayout* ArmEditor::makeTitle(Place place) {
    QLineEdit* name = m_name = new QLineEdit(shown(m_arm.name));
    name->setObjectName("name");
    name->setAcceptDrops(false);
    name->setAccessibleName(tr("Name of arm %1").arg(m_index + 1));
    name->setFont(scaledFont(font(), 1, true));
    connect(name, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_namesItself = false;
        m_arm.name = text.trimmed().toStdString();
        emit changed();
    });
    auto* templates = button(tr("Template"), "template");
    templates->setToolTip(tr("Replace the command with an engine's usual one"));
    templates->setMenu(new QMenu(templates));
    fillTemplates(templates->menu());
    auto* model = button(tr("Model"), "pickModel");
    model->setMenu(new QMenu(model));
    connect(model->menu(), &QMenu::aboutToShow, this, [this, model] { fillModels(model->menu()); });
    auto* duplicate = button(tr("Duplicate"), "duplicateArm");
    auto* remove = button(tr("Remove"), "removeArm");
    remove->setEnabled(place == Place::AmongOthers);
    m_test->setToolTip(tr("Start the server, or reach it, and recognise it. No answer is asked for."));
    connect(m_test, &QPushButton::clicked, this, &ArmEditor::testRequested);
    connect(duplicate, &QPushButton::clicked, this, &ArmEditor::duplicateRequested);
    connect(remove, &QPushButton::clicked, this, &ArmEditor::removeRequested);
    auto* title = new QHBoxLayout;
    title->addWidget(new ArmMark(m_index));
    title->addWidget(name, 3);
    title->addWidget(heading(m_index == 0 && place != Place::Alone ? tr("control") : QString()), 1);
    for (QPushButton* each : {templates, model, m_test, duplicate, remove}) {
        title->addWidget(each);
        if (place == Place::Alone)
            each->hide();
    }
    return title;
}

void ArmEditor::addKeys() {
    m_command = m_form->addText({"command", tr("Command"), "llama-server -m model.gguf --host 127.0.0.1 --port {port}"},
                                m_arm.command);
    m_url = m_form->addLine(
        {"url", tr("or URL"), tr("http://127.0.0.1:8080, for a server that runs already; or paste a curl command")},
        m_arm.url);
    m_url->setFont(fixedFont());
    m_form->addText({"env", tr("Environment"), tr("NAME=value … (optional)")}, m_arm.env);
    m_form->addSwitch(
        {"invariant", tr("Kernels"), tr("Invariant: the same bits in any batch (llama.cpp and Ollama, on a CPU)")},
        m_arm.invariant);
    m_form->addField({"ssh", tr("Run on"), {}}, m_place = new PlaceField(m_arm));
    connect(m_place, &PlaceField::changed, m_form, &KeyForm::changed);
    m_form->addFold(tr("Fresh files, folder, key and more"), "moreOfArm");
    m_form->addText({"fresh", tr("Fresh files"), tr("Copied anew for every start, into the folder {fresh}")},
                    m_arm.fresh);
    m_form->addText({"edit", tr("Their edits"), R"({"config.json": {"set": {"parallel": 1}}})"}, m_edits);
    m_form->addLine({"cwd", tr("Folder"), tr("Where the command runs; by default the study's folder")}, m_arm.cwd);
    m_form->addText({"stop", tr("Stop command"), "docker stop NAME"}, m_arm.stop);
    m_form->addLine({"model", tr("Model name"), tr("Sent in requests; needed if the server offers several")},
                    m_arm.model);
    m_form->addLine({"api_key_env", tr("Key variable"), tr("The name of the variable that holds the API key")},
                    m_arm.apiKeyEnv);
    m_form->addText({"headers", tr("Headers"), tr("Name=value …; {key} stands for the API key")}, m_arm.headers);
    QStringList titles{tr("detected")};
    std::vector<std::string> names{""};
    for (const Engine& engine : engines()) {
        titles << shown(engine.name);
        names.push_back(engine.name);
    }
    m_form->addChoice({"engine", tr("Engine"), tr("The kind of server")}, m_arm.engine, titles, names);
    m_form->addLine({"ready_timeout", tr("Ready within (s)"), tr("600 seconds")}, m_arm.readyTimeoutSeconds,
                    Arm().readyTimeoutSeconds);
    m_form->addLine({"stop_timeout", tr("Stops within (s)"), tr("60 seconds")}, m_arm.stopTimeoutSeconds,
                    Arm().stopTimeoutSeconds);
    m_form->addChoice({"compare", tr("Compare"), tr("An unrelated model is not compared")}, m_arm.compare,
                      {tr("with the control"), tr("with nothing")}, {true, false});
}

void ArmEditor::addRequestKeys() {
    const QString inherited = tr("as in the study");
    RequestOverrides& request = m_arm.request;
    m_form->addLine({"widths", tr("Widths"), inherited}, m_arm.widths);
    m_form->addLine({"request.max_tokens", tr("Max tokens"), inherited}, request.maxTokens);
    m_form->addLine({"request.top_logprobs", tr("Top logprobs"), inherited}, request.topLogprobs);
    m_form->addLine({"request.temperature", tr("Temperature"), inherited}, request.temperature);
    m_form->addLine({"request.seed", tr("Seed"), inherited}, request.seed);
    m_form->addLine({"request.timeout", tr("Timeout (s)"), inherited}, request.timeoutSeconds);
    m_form->addChoice({"request.stream", tr("Replies"), inherited}, request.stream,
                      {inherited, tr("streamed"), tr("whole")}, {std::nullopt, true, false});
    m_form->addChoice({"request.chat", tr("Form"), inherited}, request.chat,
                      {inherited, tr("chat"), tr("raw completion")}, {std::nullopt, true, false});
    m_form->addText({"request.extra", tr("Extra JSON"), tr("Merged into the study's")}, request.extra, 6);
}

void ArmEditor::fillTemplates(QMenu* menu) {
    for (const Engine& engine : engines())
        if (!engine.launchTemplate.command.empty())
            menu->addAction(shown(engine.name), this, [this, launch = engine.launchTemplate] {
                setLaunch({.command = splitCommand(launch.command), .env = launch.env});
            });
}

void ArmEditor::fillModels(QMenu* menu) {
    menu->clear();
    for (const bool folder : {false, true})
        menu->addAction(folder ? tr("A folder for the command…") : tr("A file for the command…"), this,
                        [this, folder] { emit modelRequested(folder); })
            ->setEnabled(m_arm.launched());
    menu->addSeparator();
    if (m_served.empty())
        menu->addAction(tr("Test launch lists the server's own models here"))->setEnabled(false);
    for (const std::string& model : m_served)
        menu->addAction(shown(shortened(model, 100)).replace("&", "&&"), this, [this, model] {
            m_arm.model = model;
            m_form->reload();
            emit changed();
        });
}

void ArmEditor::setLaunch(const Arm& launch) {
    m_arm.command = launch.command;
    m_arm.url = launch.url;
    m_arm.invariant = m_arm.invariant || launch.invariant;
    for (const auto& [name, value] : launch.env)
        m_arm.env[name] = value;
    m_form->reload();
    m_command->moveCursor(QTextCursor::End);
    emit changed();
}

void ArmEditor::setModel(const std::string& model) {
    m_arm = withModel(m_arm, model);
    m_form->reload();
    emit changed();
}

void ArmEditor::watchPastes() {
    m_command->divertPaste([this](const QString& text) {
        if (looksLikeCurl(text.toStdString())) {
            emit curlPasted(text);
            return true;
        }
        if (!m_command->document()->isEmpty() || !m_arm.url.empty() || !text.trimmed().contains(' '))
            return false;
        try {
            setLaunch(armFromCommand(text.toStdString(), m_arm.ssh));
            return true;
        } catch (const Error&) {
            // The field takes it as it is, and says what is wrong.
            return false;
        }
    });
    // A line edit has no hook for pasting, and loses line breaks, so the clipboard is asked instead.
    connect(m_url, &QLineEdit::textEdited, this, [this](const QString& text) {
        if (!text.contains("curl"))
            return;
        const QString pasted = QGuiApplication::clipboard()->text();
        if (looksLikeCurl(pasted.toStdString()) && text.simplified().contains(pasted.simplified().left(40))) {
            m_url->undo();
            emit curlPasted(pasted);
        }
    });
}

Arm ArmEditor::arm(std::vector<StudyProblem>& problems) const {
    m_form->addFaults(problems);
    if (!m_place->fault().empty())
        problems.push_back({m_index, "ssh", m_place->fault()});
    Arm edited = m_arm;
    try {
        edited.edits = keytext::editsOf(m_edits, edited.fresh);
    } catch (const Error& error) {
        problems.push_back({m_index, "edit", error.what()});
    }
    return edited;
}

void ArmEditor::showProblems(const std::vector<StudyProblem>& problems) {
    m_problem->say(m_form->showProblems(problems));
}

std::string ArmEditor::compareWith(const std::vector<Arm>& before) {
    const Arm& control = before.front();
    std::vector<StudyProblem> ignored;
    const std::vector<std::string> differences = differencesFrom(control, arm(ignored));
    m_differences->say(differences.empty() ? tr("The same as the control, so it shows how far two runs differ anyway.")
                                           : tr("Against the control:  %1").arg(shown(join(differences, ",  "))));
    if (m_namesItself) {
        const QSignalBlocker quiet(m_name);
        m_arm.name = unusedArmName(before, nameByDifference(control, arm(ignored)));
        m_name->setText(shown(m_arm.name));
    }
    return m_arm.name;
}

void ArmEditor::setTesting(Testing testing) {
    m_test->setText(testing == Testing::Underway ? tr("Stop the test") : tr("Test launch"));
    m_test->setEnabled(testing != Testing::Impossible);
}

void ArmEditor::showTest(const QString& outcome, Tone tone, const std::vector<std::string>& models) {
    m_served = models;
    m_outcome->setTone(tone);
    m_outcome->say(outcome);
}

} // namespace neartie::ui
