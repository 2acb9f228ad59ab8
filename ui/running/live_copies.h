#pragma once

#include "runner/live_texts.h"

#include <QWidget>

namespace neartie::ui {

/// The copies of the current round as they stream, side by side, with the token marked where one parts from the first.
class LiveCopies : public QWidget {
    Q_OBJECT
public:
    LiveCopies();
    void apply(const LiveUpdate& live);
    void clear();
    /// Goes back to the last round in which a copy parted, and returns it. Null if there was none.
    const LiveRound* showLastFork();
    QString text(int copy) const;
    /// "waiting", "12 tokens", or "≠ forks at 7".
    QString status(int copy) const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintCopy(QPainter& painter, int index, const QRect& rect) const;
    void paintText(QPainter& painter, const LiveTexts::Copy& copy, const QRect& area) const;

    LiveTexts m_texts;
    LiveTexts m_forked;
    LiveRound m_forkedRound;
};

} // namespace neartie::ui
