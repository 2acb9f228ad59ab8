#include "setup/prompts_editor.h"

#include "base/error.h"
#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "model/prompt_json.h"
#include "models/results.h"

#include <QBoxLayout>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>

#include <algorithm>

namespace neartie::ui {
namespace {

QString promptTitle(int row, const Prompt& prompt) {
    return QString("%1.  %2").arg(QString::number(row), promptName(prompt, 200));
}

} // namespace

PromptsEditor::PromptsEditor()
    : m_list(new QListWidget), m_text(new QPlainTextEdit), m_remove(button(tr("Remove"), "removePrompt")) {
    m_list->setObjectName("promptList");
    m_list->setAccessibleName(tr("Prompts"));
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setUniformItemSizes(true);
    m_list->setSpacing(2);
    m_text->setObjectName("prompt");
    m_text->setAccessibleName(tr("Text of the current prompt"));
    m_text->setPlaceholderText(tr("What to ask the server"));
    m_text->setTabChangesFocus(true);
    auto* title = new QHBoxLayout;
    title->addWidget(heading(tr("Prompts")), 1);
    auto* load = button(tr("Load…"), "loadPrompts");
    load->setToolTip(tr("Replace these with the prompts in a text, JSONL or CSV file"));
    connect(load, &QPushButton::clicked, this, &PromptsEditor::fileRequested);
    title->addWidget(load);
    title->addWidget(makeAddButton());
    title->addWidget(m_remove);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addLayout(title);
    column->addWidget(m_list, 1);
    column->addWidget(m_text, 1);
    for (QWidget* part : std::initializer_list<QWidget*>{m_list, m_text})
        part->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);

    connect(m_list, &QListWidget::currentRowChanged, this, &PromptsEditor::showCurrent);
    connect(m_text, &QPlainTextEdit::textChanged, this, &PromptsEditor::takeText);
    connect(m_remove, &QPushButton::clicked, this, [this] {
        m_drafts.erase(m_drafts.begin() + m_list->currentRow());
        list(m_list->currentRow());
        emit changed();
    });
}

QPushButton* PromptsEditor::makeAddButton() {
    auto* add = button(tr("Add"), "addPrompt");
    add->setMenu(new QMenu(add));
    const auto offer = [this, add](const QString& title, const Prompt& prompt) {
        add->menu()->addAction(title, this, [this, prompt] {
            m_drafts.push_back({prompt});
            list(m_list->count());
            m_text->setFocus();
            emit changed();
        });
    };
    offer(tr("Text"), {});
    offer(tr("Conversation"), defaultConversation());
    offer(tr("Decision request"), defaultDecision());
    return add;
}

void PromptsEditor::setPrompts(const std::vector<Prompt>& prompts) {
    m_drafts.assign(std::max<std::size_t>(prompts.size(), 1), {});
    std::ranges::transform(prompts, m_drafts.begin(), [](const Prompt& prompt) { return Draft{prompt}; });
    list(0);
}

std::vector<Prompt> PromptsEditor::prompts(std::vector<StudyProblem>& problems) const {
    std::vector<Prompt> all;
    for (const Draft& draft : m_drafts) {
        if (!draft.fault.empty())
            problems.push_back({-1, "prompts", "Prompt " + std::to_string(all.size()) + ": " + draft.fault});
        all.push_back(draft.prompt);
    }
    return all;
}

void PromptsEditor::list(int current) {
    const QSignalBlocker quiet(m_list);
    m_list->clear();
    for (const Draft& draft : m_drafts)
        m_list->addItem(promptTitle(m_list->count(), draft.prompt));
    m_list->setCurrentRow(std::min(current, m_list->count() - 1));
    m_remove->setEnabled(m_drafts.size() > 1);
    showCurrent();
}

void PromptsEditor::showCurrent() {
    if (m_list->currentRow() < 0)
        return;
    const Draft& draft = m_drafts.at(m_list->currentRow());
    const QSignalBlocker quiet(m_text);
    m_text->setPlainText(draft.typed.value_or(QString::fromStdString(validUtf8(editableText(draft.prompt)))));
}

void PromptsEditor::takeText() {
    const int row = m_list->currentRow();
    Draft& draft = m_drafts.at(row);
    draft.typed = m_text->toPlainText();
    try {
        draft.prompt = withEditedText(draft.prompt, draft.typed->toStdString());
        draft.fault.clear();
    } catch (const Error& failure) {
        draft.fault = failure.what();
    }
    m_list->item(row)->setText(promptTitle(row, draft.prompt));
    emit changed();
}

} // namespace neartie::ui
