#pragma once

#include "models/selection.h"
#include "views/stream_geometry.h"

class QPainter;

namespace neartie::ui {

/// What the colour behind a token shows.
enum class StreamTint { Drift, Margin };

/// How strongly to tint a position's drift, from 0 to 0.7.
double driftStrength(const Selection& selection, qsizetype position, int side = 1);

/// Paints the visible rows of the streams. It lives for one paint event.
class StreamPainter {
public:
    /// `view` gives the theme, the font and the focus. `matched` flags the matches of Find, by side and position.
    StreamPainter(const QWidget& view, const Selection& selection, const StreamGeometry& geometry, StreamTint tint,
                  const std::vector<std::vector<bool>>& matched);

    void paint(QPainter& painter) const;

private:
    /// Whether the position comes after the fork, where it is no longer compared.
    bool inTail(int side, qsizetype position) const;
    QColor fillOf(int side, qsizetype position) const;
    void paintRow(QPainter& painter, int row) const;
    void paintToken(QPainter& painter, int side, qsizetype position, const QRect& box) const;

    const QWidget& m_view;
    const Selection& m_selection;
    const StreamGeometry& m_geometry;
    StreamTint m_tint;
    const std::vector<std::vector<bool>>& m_matched;
};

} // namespace neartie::ui
