#include "views/overview_strip.h"

#include "views/stream_painter.h"

#include <QPainter>

#include <algorithm>

namespace neartie::ui {

void OverviewStrip::paint(QPainter& painter, const Theme& theme, const Selection& selection,
                          const StreamGeometry& geometry) {
    const QRect strip = geometry.overview();
    const qsizetype length = geometry.rows.back().end;
    const auto yOf = [&](qsizetype position) {
        return strip.top() + static_cast<int>(position * strip.height() / length);
    };
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.fillRect(strip, theme.tint(theme.muted, 0.1));
    const qsizetype compared =
        std::min<qsizetype>(selection.fork().value_or(length), std::ssize(selection.pair().drift));
    if (std::ssize(m_drift) != std::max(0, strip.height()) + 1) {
        m_drift.assign(std::max(0, strip.height()) + 1, 0);
        for (qsizetype position = 0; strip.height() > 0 && position < std::min(compared, length); ++position) {
            const int top = yOf(position) - strip.top();
            for (int y = top; y < std::max(top + 1, yOf(position + 1) - strip.top()); ++y)
                m_drift[y] = std::max(m_drift[y], driftStrength(selection, position));
        }
    }
    for (int y = 0; y < std::ssize(m_drift); ++y)
        if (m_drift[y] > 0)
            painter.fillRect(strip.left(), strip.top() + y, strip.width(), 1, theme.tint(theme.drift, m_drift[y]));
    for (int side = 2; side < geometry.sides(); ++side)
        if (const auto fork = selection.fork(side))
            painter.fillRect(strip.left() - 3, yOf(*fork), strip.width() + 3, 3, theme.side(side));
    if (const auto fork = selection.fork()) {
        painter.fillRect(strip.adjusted(0, yOf(*fork) - strip.top(), 0, 0), QBrush(theme.border, Qt::BDiagPattern));
        painter.fillRect(strip.left() - 3, yOf(*fork), strip.width() + 3, 4, theme.differs);
    }
    if (const auto bit = selection.firstBit())
        painter.fillRect(strip.left() - 3, yOf(*bit), strip.width() + 3, 2, theme.accent);
    const int top = yOf(geometry.rows[geometry.firstRow].begin);
    painter.setPen(theme.muted);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(strip.left(), top, strip.width() - 1,
                     std::max(3, yOf(geometry.rows[geometry.endRow() - 1].end) - top));
}

} // namespace neartie::ui
