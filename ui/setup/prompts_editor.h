#pragma once

#include "import/study_file.h"

#include <QWidget>

class QListWidget;
class QPlainTextEdit;
class QPushButton;

namespace neartie::ui {

/// A list of prompts over an editor for the current one. Conversations and whole requests are edited as JSON.
class PromptsEditor : public QWidget {
    Q_OBJECT
public:
    PromptsEditor();
    void setPrompts(const std::vector<Prompt>& prompts);
    /// Adds to `problems` those whose JSON cannot be read.
    std::vector<Prompt> prompts(std::vector<StudyProblem>& problems) const;

signals:
    void changed();
    void fileRequested();

private:
    struct Draft {
        Prompt prompt; ///< As it last was when it could be read.
        std::optional<QString> typed;
        std::string fault;
    };

    QPushButton* makeAddButton();
    void list(int current);
    void showCurrent();
    void takeText();

    std::vector<Draft> m_drafts;
    QListWidget* m_list;
    QPlainTextEdit* m_text;
    QPushButton* m_remove;
};

} // namespace neartie::ui
