#pragma once

#include "models/selection.h"

#include <QAbstractScrollArea>

namespace neartie::ui {

/// Two answers of a decision server: each question's options, side by side.
class OptionsView : public QAbstractScrollArea {
    Q_OBJECT
public:
    explicit OptionsView(Selection& selection);

    /// Where a question is painted, in the viewport.
    QRect questionRect(qsizetype position) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void layOut();
    void reveal();
    /// The side whose options give a question its rows: A, unless it lacks the question.
    const Payload& lead(qsizetype position) const;
    std::size_t leadPlace(qsizetype position) const;
    void paintQuestion(QPainter& painter, qsizetype position) const;
    void paintOption(QPainter& painter, const QRect& line, int side, qsizetype position, const Entry& option) const;
    int lineHeight() const { return fontMetrics().height() + 3; }

    Selection& m_selection;
    std::vector<int> m_tops{0}; ///< Of each question, and then of the end.
};

} // namespace neartie::ui
