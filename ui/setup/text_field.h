#pragma once

#include <QTextEdit>

#include <functional>

namespace neartie::ui {

/// Plain text that grows with its content, so that no part of a command is out of sight.
class TextField : public QTextEdit {
    Q_OBJECT
public:
    /// Beyond `mostLines` it scrolls.
    explicit TextField(int mostLines = 1000);
    /// `receiver` sees pasted text first, and returns true if it has taken it.
    void divertPaste(std::function<bool(const QString&)> receiver) { m_receiver = std::move(receiver); }
    /// Enter then emits `submitted`, and Shift+Enter breaks the line.
    void submitOnEnter() { m_submits = true; }

signals:
    void submitted();

protected:
    void insertFromMimeData(const QMimeData* source) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::function<bool(const QString&)> m_receiver;
    bool m_submits = false;
};

} // namespace neartie::ui
