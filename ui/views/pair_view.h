#pragma once

#include "kit/widgets.h"
#include "models/selection.h"

namespace neartie::ui {

class TokenStreams;

/// The token streams with what a reader needs beside them: the prompt, who A and B are, how they part, and a key.
class PairView : public Card {
public:
    explicit PairView(Selection& selection);
    /// Adds the buttons to step, find and tint, with their keys for all of `page`. Figures and lessons go without.
    /// `extra` is put after them.
    void addTools(QWidget* page, QWidget* extra);

protected:
    void changeEvent(QEvent* event) override;

private:
    void addTitles();
    void addFind(QWidget* page);

    Selection& m_selection;
    TokenStreams* m_streams;
    QBoxLayout* m_promptRow;
    QWidget* m_key;
};

/// The side's letter in the side's colour.
void paintSideBadge(QPainter& painter, const QRect& rect, int side, const Theme& theme);

} // namespace neartie::ui
