#include "setup/prompts_editor.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"

#include <QBoxLayout>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>

namespace neartie::ui {
namespace {

QString promptTitle(int row, const Prompt& prompt) {
    return QString("%1.  %2").arg(QString::number(row), shown(shortened(prompt.text, 200)));
}

} // namespace

PromptsEditor::PromptsEditor()
    : m_list(new QListWidget), m_text(new QPlainTextEdit), m_remove(button(tr("Remove"), "removePrompt")) {
    m_list->setAccessibleName(tr("Prompts"));
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setUniformItemSizes(true);
    m_list->setSpacing(2);
    m_text->setObjectName("prompt");
    m_text->setAccessibleName(tr("Text of the current prompt"));
    m_text->setPlaceholderText(tr("What to ask the server"));
    m_text->setTabChangesFocus(true);
    auto* add = button(tr("Add"), "addPrompt");
    auto* title = new QHBoxLayout;
    title->addWidget(heading(tr("Prompts")), 1);
    auto* load = button(tr("Load…"), "loadPrompts");
    load->setToolTip(tr("Replace these with the prompts in a text, JSONL or CSV file"));
    connect(load, &QPushButton::clicked, this, &PromptsEditor::fileRequested);
    title->addWidget(load);
    title->addWidget(add);
    title->addWidget(m_remove);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addLayout(title);
    column->addWidget(m_list, 1);
    column->addWidget(m_text, 1);
    for (QWidget* part : std::initializer_list<QWidget*>{m_list, m_text})
        part->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);

    connect(m_list, &QListWidget::currentRowChanged, this, &PromptsEditor::showCurrent);
    connect(m_text, &QPlainTextEdit::textChanged, this, [this] {
        const int row = m_list->currentRow();
        m_prompts.at(row).text = m_text->toPlainText().toStdString();
        m_list->item(row)->setText(promptTitle(row, m_prompts[row]));
        emit changed();
    });
    connect(add, &QPushButton::clicked, this, [this] {
        m_prompts.emplace_back();
        list(m_list->count());
        m_text->setFocus();
        emit changed();
    });
    connect(m_remove, &QPushButton::clicked, this, [this] {
        m_prompts.erase(m_prompts.begin() + m_list->currentRow());
        list(m_list->currentRow());
        emit changed();
    });
}

void PromptsEditor::setPrompts(std::vector<Prompt> prompts) {
    m_prompts = std::move(prompts);
    if (m_prompts.empty())
        m_prompts.emplace_back();
    list(0);
}

void PromptsEditor::list(int current) {
    const QSignalBlocker quiet(m_list);
    m_list->clear();
    for (const Prompt& prompt : m_prompts)
        m_list->addItem(promptTitle(m_list->count(), prompt));
    m_list->setCurrentRow(std::min(current, m_list->count() - 1));
    m_remove->setEnabled(m_prompts.size() > 1);
    showCurrent();
}

void PromptsEditor::showCurrent() {
    if (m_list->currentRow() < 0)
        return;
    const Prompt& prompt = m_prompts.at(m_list->currentRow());
    const std::string& whole = prompt.body.empty() ? prompt.messages : prompt.body;
    const QSignalBlocker quiet(m_text);
    m_text->setReadOnly(!whole.empty());
    m_text->setPlainText(QString::fromStdString(validUtf8(whole.empty() ? prompt.text : whole)));
}

} // namespace neartie::ui
