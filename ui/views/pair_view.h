#pragma once

#include "kit/widgets.h"
#include "models/selection.h"

namespace neartie::ui {

/// The token streams with what a reader needs beside them: the prompt, who A and B are, how they part, and a key.
class PairView : public Card {
public:
    explicit PairView(Selection& selection);
};

/// "A" or "B" in the side's colour.
void paintSideBadge(QPainter& painter, const QRect& rect, int side, const Theme& theme);

} // namespace neartie::ui
