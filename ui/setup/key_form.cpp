#include "setup/key_form.h"

#include "kit/strings.h"
#include "setup/text_field.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QWheelEvent>

#include <QCheckBox>
#include <algorithm>
#include <map>

namespace neartie::ui {
namespace {

/// Scrolling the form past it must not change the study.
class SteadyChoice : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

/// QFormLayout has this built in, but in Qt 6.4 it writes past its arrays when rows are hidden.
void showRow(const QGridLayout& grid, int row, bool visible) {
    for (const int column : {0, 1})
        grid.itemAtPosition(row, column)->widget()->setVisible(visible);
}

} // namespace

Label* problemLabel(const std::string& key) {
    auto* label = new Label({}, Tone::Differs);
    label->setObjectName("problem " + shown(key));
    label->setMinimumWidth(100);
    label->hide();
    return label;
}

KeyForm::KeyForm(int arm) : m_arm(arm), m_form(new QGridLayout(this)) {
    m_form->setContentsMargins(0, 0, 0, 0);
    m_form->setVerticalSpacing(5);
    m_form->setColumnStretch(1, 1);
    m_form->setAlignment(Qt::AlignTop);
}

KeyForm::Row& KeyForm::addRow(const Key& key, QWidget* field) {
    field->setObjectName(shown(key.name));
    field->setAccessibleName(key.title);
    field->setAccessibleDescription(key.hint);
    field->setToolTip(plainTip(shown(key.name) + ": " + key.hint));
    Row& row = m_rows.emplace_back(Row{key.name, m_form->rowCount(), m_fold != nullptr, field, problemLabel(key.name)});
    auto* stack = new QWidget;
    auto* column = new QVBoxLayout(stack);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(2);
    column->addWidget(field);
    column->addWidget(row.problem);
    auto* title = new Label(key.title);
    title->setWordWrap(false);
    title->setContentsMargins(0, 4, 0, 0);
    title->setBuddy(field);
    m_form->addWidget(title, row.place, 0, Qt::AlignTop);
    m_form->addWidget(stack, row.place, 1);
    return row;
}

void KeyForm::take(Row& row, const Binding& binding, const QString& text) {
    if (m_loading)
        return;
    row.fault.clear();
    try {
        binding.read(text);
    } catch (const Error& error) {
        row.fault = error.what();
    }
    emit changed();
}

void KeyForm::addField(const Key& key, QWidget* field) {
    Row& row = addRow(key, field);
    row.reload = [] {};
    row.isSet = [] { return false; };
}

QLineEdit* KeyForm::makeLine(const Key& key, const Binding& binding) {
    auto* line = new QLineEdit;
    line->setAcceptDrops(false);
    line->setPlaceholderText(key.hint);
    Row& row = addRow(key, line);
    row.reload = [line, binding] { line->setText(binding.write()); };
    row.isSet = [line] { return !line->text().isEmpty(); };
    connect(line, &QLineEdit::textChanged, this,
            [this, &row, binding](const QString& text) { take(row, binding, text.trimmed()); });
    return line;
}

TextField* KeyForm::makeText(const Key& key, const Binding& binding, int mostLines) {
    auto* text = new TextField(mostLines);
    text->setPlaceholderText(key.hint);
    Row& row = addRow(key, text);
    row.reload = [text, binding] { text->setPlainText(binding.write()); };
    row.isSet = [text] { return !text->document()->isEmpty(); };
    connect(text->document(), &QTextDocument::contentsChange, this,
            [this, &row, binding, text] { take(row, binding, text->toPlainText()); });
    return text;
}

void KeyForm::makeChoice(const Key& key, const QStringList& titles, const std::function<int()>& current,
                         const std::function<void(int)>& choose) {
    auto* box = new SteadyChoice;
    box->addItems(titles);
    box->setFocusPolicy(Qt::StrongFocus);
    Row& row = addRow(key, box);
    row.reload = [box, current] { box->setCurrentIndex(current()); };
    row.isSet = [box] { return box->currentIndex() != 0; };
    connect(box, &QComboBox::activated, this, [this, choose](int index) {
        choose(index);
        emit changed();
    });
}

void KeyForm::addSwitch(const Key& key, bool& value) {
    auto* box = new QCheckBox(key.hint);
    Row& row = addRow(key, box);
    row.reload = [box, &value] { box->setChecked(value); };
    row.isSet = [&value] { return value; };
    connect(box, &QCheckBox::clicked, this, [this, &value](bool isOn) {
        value = isOn;
        emit changed();
    });
}

void KeyForm::addFold(const QString& title, const char* name) {
    m_foldTitle = title;
    m_fold = button(title, name);
    m_fold->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    m_form->addWidget(m_fold, m_form->rowCount(), 1, Qt::AlignLeft);
    connect(m_fold, &QPushButton::clicked, this, [this] {
        m_unfolded = !m_unfolded;
        fold();
    });
}

void KeyForm::fold() {
    if (m_fold != nullptr)
        m_fold->setText((m_unfolded ? "▾ " : "▸ ") + m_foldTitle);
    for (const Row& row : m_rows)
        showRow(*m_form, row.place, !row.rare || m_unfolded || row.isSet() || !row.problem->text().isEmpty());
}

void KeyForm::reload() {
    m_loading = true;
    for (Row& row : m_rows) {
        row.fault.clear();
        row.reload();
    }
    m_loading = false;
    fold();
}

void KeyForm::addFaults(std::vector<StudyProblem>& problems) const {
    for (const Row& row : m_rows)
        if (!row.fault.empty())
            problems.push_back({m_arm, row.key, row.fault});
}

QString KeyForm::showProblems(const std::vector<StudyProblem>& problems) {
    std::map<std::string, QStringList> messages;
    for (const StudyProblem& problem : problems) {
        const std::string key = problem.key.starts_with("sweep.") ? "sweep" : problem.key;
        if (problem.arm == m_arm)
            messages[std::ranges::count(m_rows, key, &Row::key) > 0 ? key : ""] << "⚠ " + shown(problem.message);
    }
    for (const Row& row : m_rows) {
        row.problem->say(messages[row.key].join('\n'));
        if (!row.problem->text().isEmpty())
            showRow(*m_form, row.place, true);
    }
    return messages[""].join('\n');
}

QWidget* KeyForm::faultyField() const {
    const auto row = std::ranges::find_if(m_rows, [](const Row& each) { return !each.problem->text().isEmpty(); });
    return row == m_rows.end() ? nullptr : row->field;
}

} // namespace neartie::ui
