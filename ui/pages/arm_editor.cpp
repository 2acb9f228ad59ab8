#include "pages/arm_editor.h"

#include "base/text.h"
#include "kit/strings.h"
#include "study/command_line.h"
#include "study/curl_command.h"

#include <QAbstractTextDocumentLayout>
#include <QClipboard>
#include <QFormLayout>
#include <QGuiApplication>
#include <QLineEdit>
#include <QMimeData>
#include <QPushButton>
#include <QTextEdit>

#include <functional>

#include <array>
#include <map>

namespace neartie::ui {
namespace {

/// The keys without a field that decide what is run, read or sent.
QString hiddenKeys(const Arm& arm) {
    QStringList lines;
    const auto add = [&lines](const QString& name, const std::string& value) {
        if (!value.empty())
            lines << name + ": " + shown(value);
    };
    add(QObject::tr("Runs in"), arm.cwd);
    add(QObject::tr("Copied for each start"), join(arm.fresh, ", "));
    for (const auto& [file, edit] : arm.edits)
        add(QObject::tr("Edit of %1").arg(shown(file)), edit);
    add(QObject::tr("Sends the key in the variable"), arm.apiKeyEnv);
    add(QObject::tr("Model"), arm.model);
    add(QObject::tr("Engine"), arm.engine);
    if (arm.request != RequestOverrides() || !arm.widths.empty())
        lines << QObject::tr("It has request keys or widths of its own, which are kept.");
    return lines.join('\n');
}

std::map<std::string, std::string> parseVariables(const std::vector<std::string>& words) {
    std::map<std::string, std::string> variables;
    for (const std::string& word : words) {
        const std::size_t equals = word.find('=');
        if (equals == 0 || equals == std::string::npos)
            throw Error("Write each variable as NAME=value.");
        variables[word.substr(0, equals)] = word.substr(equals + 1);
    }
    return variables;
}

} // namespace

/// Words, as a shell would split them. It grows with its text, so that no part of a command is out of sight.
class ArmEditor::WordsEdit : public QTextEdit {
public:
    explicit WordsEdit(const std::vector<std::string>& words)
        : m_words(words), m_shown(shownLines(joinCommand(words))) {
        setAcceptRichText(false);
        setAcceptDrops(false);
        setTabChangesFocus(true);
        setFont(fixedFont());
        setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        setPlainText(m_shown);
        m_shown = toPlainText();
        const auto fit = [this] {
            setFixedHeight(std::max(qRound(document()->size().height()), fontMetrics().height() + 8) +
                           2 * frameWidth() + 1);
        };
        connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this, fit);
        fit();
    }

    std::vector<std::string> words() const {
        return toPlainText() == m_shown ? m_words : splitCommand(toPlainText().toStdString());
    }

    void divertCurl(std::function<void(const QString&)> receiver) { m_curlReceiver = std::move(receiver); }

protected:
    void insertFromMimeData(const QMimeData* source) override {
        if (m_curlReceiver && looksLikeCurl(source->text().toStdString()))
            m_curlReceiver(source->text());
        else
            QTextEdit::insertFromMimeData(source);
    }

private:
    std::function<void(const QString&)> m_curlReceiver;
    std::vector<std::string> m_words;
    QString m_shown;
};

Label* problemLabel(const std::string& key) {
    auto* label = new Label({}, Tone::Differs);
    label->setObjectName("problem " + shown(key));
    label->setMinimumWidth(100);
    label->hide();
    return label;
}

void placeProblems(const std::map<std::string, Label*>& labels, const std::vector<StudyProblem>& problems, int arm) {
    std::map<std::string, QStringList> messages;
    for (const StudyProblem& problem : problems)
        if (problem.arm == arm)
            messages[labels.contains(problem.key) ? problem.key : ""] << "⚠ " + shown(problem.message);
    for (const auto& [key, label] : labels)
        label->say(messages[key].join('\n'));
}

ArmEditor::ArmEditor(const Arm& arm, int index, Place place)
    : Card(12), m_arm(arm), m_index(index), m_form(new QFormLayout), m_name(new QLineEdit(shown(arm.name))),
      m_url(new QLineEdit(shown(arm.url))) {
    m_name->setObjectName("name");
    // A dropped file is for the window to open.
    m_name->setAcceptDrops(false);
    m_url->setAcceptDrops(false);
    m_name->setAccessibleName(tr("Name of arm %1").arg(index + 1));
    m_name->setFont(scaledFont(font(), 1, true));
    auto* duplicate = button(tr("Duplicate"), "duplicateArm");
    auto* remove = button(tr("Remove"), "removeArm");
    remove->setEnabled(place == Place::AmongOthers);
    connect(duplicate, &QPushButton::clicked, this, &ArmEditor::duplicateRequested);
    connect(remove, &QPushButton::clicked, this, &ArmEditor::removeRequested);
    auto* title = new QHBoxLayout;
    title->addWidget(new ArmMark(index));
    title->addWidget(m_name, 2);
    title->addSpacing(6);
    title->addWidget(heading(index == 0 && place != Place::Alone ? tr("control") : QString()), 1);
    title->addWidget(duplicate);
    title->addWidget(remove);
    column()->addLayout(title);
    duplicate->setHidden(place == Place::Alone);
    remove->setHidden(place == Place::Alone);
    column()->addWidget(m_problems[""] = problemLabel(""));
    column()->addLayout(m_form);
    m_form->setVerticalSpacing(5);

    std::vector<std::string> variables;
    variables.reserve(arm.env.size());
    for (const auto& [name, value] : arm.env)
        variables.push_back(join(std::array{name, value}, "="));
    m_command =
        addWords(tr("Command"), "command", arm.command, "llama-server -m model.gguf --host 127.0.0.1 --port {port}");
    m_url->setFont(fixedFont());
    m_url->setPlaceholderText(tr("http://127.0.0.1:8080, for a server that runs already; or paste a curl command"));
    addField(tr("or URL"), "url", m_url);
    m_env = addWords(tr("Environment"), "env", variables, tr("NAME=value … (optional)"));
    if (!arm.stop.empty())
        m_stop = addWords(tr("Stop command"), "stop", arm.stop, {});
    if (const QString others = hiddenKeys(arm); !others.isEmpty())
        m_form->addRow(new Label, new Label(others, Tone::Muted));
    connect(m_name, &QLineEdit::textChanged, this, &ArmEditor::changed);
    connect(m_url, &QLineEdit::textChanged, this, &ArmEditor::changed);
    if (place != Place::Alone)
        watchForCurl();
    setFocusProxy(m_command);
}

void ArmEditor::watchForCurl() {
    m_command->divertCurl([this](const QString& command) { emit curlPasted(command); });
    // A line edit has no hook for pasting, and loses line breaks, so the clipboard is asked instead.
    connect(m_url, &QLineEdit::textEdited, this, [this](const QString& text) {
        if (!text.contains("curl"))
            return;
        const QString pasted = QGuiApplication::clipboard()->text();
        if (looksLikeCurl(pasted.toStdString()) && text.simplified().contains(pasted.simplified().left(40))) {
            m_url->setText(shown(m_arm.url));
            emit curlPasted(pasted);
        }
    });
}

void ArmEditor::addField(const QString& title, const std::string& key, QWidget* field) {
    field->setObjectName(shown(key));
    field->setAccessibleName(title);
    auto* stack = new QVBoxLayout;
    stack->addWidget(field);
    stack->addWidget(m_problems[key] = problemLabel(key));
    m_form->addRow(title, stack);
}

ArmEditor::WordsEdit* ArmEditor::addWords(const QString& title, const std::string& key,
                                          const std::vector<std::string>& words, const QString& hint) {
    auto* edit = new WordsEdit(words);
    edit->setPlaceholderText(hint);
    connect(edit, &QTextEdit::textChanged, this, &ArmEditor::changed);
    addField(title, key, edit);
    return edit;
}

Arm ArmEditor::arm(std::vector<StudyProblem>& problems) const {
    Arm edited = m_arm;
    if (m_name->text() != shown(m_arm.name))
        edited.name = m_name->text().trimmed().toStdString();
    edited.url = m_url->text().trimmed().toStdString();
    const auto read = [&](const char* key, const auto& assign) {
        try {
            assign();
        } catch (const Error& error) {
            problems.push_back({m_index, key, error.what()});
        }
    };
    read("command", [&] { edited.command = m_command->words(); });
    read("env", [&] { edited.env = parseVariables(m_env->words()); });
    if (m_stop != nullptr)
        read("stop", [&] { edited.stop = m_stop->words(); });
    return edited;
}

void ArmEditor::showProblems(const std::vector<StudyProblem>& problems) {
    placeProblems(m_problems, problems, m_index);
}

} // namespace neartie::ui
