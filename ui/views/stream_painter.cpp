#include "views/stream_painter.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"

#include <QApplication>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace neartie::ui {
namespace {

/// Every side is compared with A, and A itself shows its comparison with B.
int comparedSide(int side) {
    return side == 0 ? 1 : side;
}

} // namespace

double driftStrength(const Selection& selection, qsizetype position, int side) {
    // The scale is the selection's own largest drift, because normal drift spans six orders of magnitude across
    // engines.
    const double drift = std::abs(selection.driftAt(position, side).value_or(0));
    double largest = drift;
    for (int other = 1; drift > 0 && other < selection.sides(); ++other)
        largest = std::max(largest, selection.pair(other).comparison.maxDrift.value_or(0));
    return drift == 0 ? 0 : 0.1 + 0.6 * drift / largest;
}

StreamPainter::StreamPainter(const QWidget& view, const Selection& selection, const StreamGeometry& geometry,
                             StreamTint tint, const std::vector<std::vector<bool>>& matched)
    : m_view(view), m_selection(selection), m_geometry(geometry), m_tint(tint), m_matched(matched) {}

void StreamPainter::paint(QPainter& painter) const {
    for (int side = 1; side < m_geometry.sides(); ++side)
        painter.fillRect(m_geometry.pane(side).left() - StreamGeometry::PaneGap / 2, 0, 1, m_view.height(),
                         Theme::of(&m_view).border);
    for (int row = m_geometry.firstRow; row < m_geometry.endRow(); ++row)
        paintRow(painter, row);
}

void StreamPainter::paintRow(QPainter& painter, int row) const {
    const Theme& theme = Theme::of(&m_view);
    const qsizetype begin = m_geometry.rows[row].begin;
    const qsizetype end = m_geometry.rows[row].end;
    const QRect line(StreamGeometry::GutterWidth, m_geometry.rowTop(row),
                     m_geometry.pane(m_geometry.sides() - 1).right() - StreamGeometry::GutterWidth,
                     m_geometry.rowHeight - 4);
    painter.setFont(scaledFont(QApplication::font(), 0.85));
    if (m_geometry.rows[row].folded) {
        const std::string count = counted(end - begin, m_selection.textOnly() ? "character" : "token");
        const bool holdsBit = m_selection.firstBit() >= begin && m_selection.firstBit() < end;
        paintChip(painter, line,
                  QObject::tr("⋯  %1 folded%2; click to show  ⋯")
                      .arg(shown(count), holdsBit ? QObject::tr(", with the first bit") : ""),
                  theme.tint(theme.accent, 0.12), theme.accent);
        return;
    }
    painter.setPen(theme.muted);
    painter.drawText(QRect(0, line.top(), StreamGeometry::GutterWidth - 8, line.height()),
                     Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, QString::number(begin));
    for (int side = 0; side < m_geometry.sides(); ++side) {
        const std::vector<QRect> places = m_geometry.boxes(side, row);
        for (qsizetype index = 0; index < std::ssize(places); ++index)
            paintToken(painter, side, begin + index, places[index]);
        // The outlines go last, because they reach over the neighbours.
        const auto outline = [&](std::optional<qsizetype> position, const QPen& pen) {
            if (position < begin || position >= begin + std::ssize(places))
                return;
            painter.setPen(pen);
            painter.setBrush(Qt::NoBrush);
            // A character has no padding, so the line would cover it.
            const QMargins room = m_selection.textOnly() ? QMargins(2, 0, 2, 0) : QMargins(0, 0, -1, 0);
            painter.drawRoundedRect(places[*position - begin] + room, 3, 3);
        };
        outline(m_selection.position(), QPen(theme.accent, m_view.hasFocus() ? 2 : 1, Qt::DotLine));
        for (int other = 1; other < m_geometry.sides(); ++other)
            if (side == 0 || side == other)
                outline(m_selection.fork(other), QPen(theme.differs, 2));
    }
}

bool StreamPainter::inTail(int side, qsizetype position) const {
    // A's tail begins only when every other side has forked from it.
    for (int other = 1; other < m_geometry.sides(); ++other)
        if ((side == 0 || side == other) && position <= m_selection.fork(other).value_or(position))
            return false;
    return true;
}

QColor StreamPainter::fillOf(int side, qsizetype position) const {
    const Theme& theme = Theme::of(&m_view);
    if (m_matched[side][position])
        return theme.tint(theme.agrees, 0.45);
    if (position == m_selection.fork(comparedSide(side)))
        return theme.tint(theme.differs, 0.2);
    if (m_selection.textOnly())
        return theme.card;
    // A margin belongs to one answer, so it has a meaning after the fork too.
    if (const auto margin = m_selection.marginAt(side, position); m_tint == StreamTint::Margin && margin && *margin < 1)
        return theme.tint(theme.accent, 0.1 + 0.45 * std::pow(1 - std::max(*margin, 0.0), 3));
    if (const double strength = driftStrength(m_selection, position, comparedSide(side));
        m_tint == StreamTint::Drift && strength > 0)
        return theme.tint(theme.drift, strength);
    if (m_selection.changedAfterFork(side, position))
        return theme.tint(theme.differs, 0.1);
    return theme.tint(theme.muted, inTail(side, position) ? 0.05 : 0.1);
}

void StreamPainter::paintToken(QPainter& painter, int side, qsizetype position, const QRect& box) const {
    const Theme& theme = Theme::of(&m_view);
    const bool characters = m_selection.textOnly();
    const bool fork = position == m_selection.fork(comparedSide(side));
    const bool backwards = m_geometry.streams[side].rightToLeft(position);
    const int flags = Qt::AlignVCenter | Qt::AlignAbsolute | (backwards ? Qt::AlignRight : Qt::AlignLeft);
    const QColor fill = fillOf(side, position);
    paintChip(painter, box.adjusted(0, 0, characters ? 0 : -1, 0), {}, fill, fill);

    QFont face = m_view.font();
    face.setBold(fork);
    painter.setFont(face);
    QString text = m_geometry.streams.at(side).text(position);
    QRect area = characters ? box : box.adjusted(1, 0, backwards ? -2 : 0, 0);
    painter.setLayoutDirection(backwards ? Qt::RightToLeft : Qt::LeftToRight);
    // Most tokens begin with a space. Its dot is faint, so that the text still reads as words.
    if (text.startsWith(' ')) {
        const int space = m_view.fontMetrics().horizontalAdvance(' ');
        painter.setPen(theme.tint(theme.muted, 0.7));
        painter.drawText(area, flags, "·");
        area.adjust(backwards ? 0 : space, 0, backwards ? -space : 0, 0);
        text.remove(0, 1);
    }
    // Muted text could not be read on a tint.
    const bool tinted = m_matched[side][position] ||
                        (m_tint == StreamTint::Margin && m_selection.marginAt(side, position).value_or(1) < 1);
    painter.setPen(!inTail(side, position) || tinted              ? theme.text
                   : m_selection.changedAfterFork(side, position) ? theme.differs
                                                                  : theme.muted);
    painter.drawText(area, flags, text.replace(' ', u'·'));
    painter.setLayoutDirection(Qt::LeftToRight);
    if (position == m_selection.firstBit(comparedSide(side)))
        painter.fillRect(box.left(), box.bottom(), box.width() - 1, 3, theme.accent);
    if (m_matched[side][position])
        painter.fillRect(box.left(), box.top(), box.width(), 2, theme.agrees);
}

} // namespace neartie::ui
