#pragma once

#include "evidence/payload.h"

#include <QWidget>

namespace neartie::ui {

/// Answers one below the other, each on a line, with the token at its fork boxed and what follows it in colour.
class AnswerLines : public QWidget {
public:
    struct Line {
        QString name;
        PayloadPtr payload;
        std::optional<int> state;
        std::optional<std::size_t> fork;
        bool faded = false;
    };

    AnswerLines();
    void setLines(std::vector<Line> lines);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintLine(QPainter& painter, const Line& line, const QRect& rect, std::size_t first) const;

    std::vector<Line> m_lines;
};

} // namespace neartie::ui
