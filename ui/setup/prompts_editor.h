#pragma once

#include "study/study.h"

#include <QWidget>

class QListWidget;
class QPlainTextEdit;
class QPushButton;

namespace neartie::ui {

/// A list of prompts over an editor for the current one. Conversations and whole requests can be read, not edited.
class PromptsEditor : public QWidget {
    Q_OBJECT
public:
    PromptsEditor();
    void setPrompts(std::vector<Prompt> prompts);
    const std::vector<Prompt>& prompts() const { return m_prompts; }

signals:
    void changed();
    void fileRequested();

private:
    void list(int current);
    void showCurrent();

    std::vector<Prompt> m_prompts;
    QListWidget* m_list;
    QPlainTextEdit* m_text;
    QPushButton* m_remove;
};

} // namespace neartie::ui
