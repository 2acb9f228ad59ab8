#include "views/token_streams.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"

#include <QApplication>
#include <QPainter>
#include <QScrollBar>

#include <algorithm>
#include <cmath>

namespace neartie::ui {
namespace {

/// Against the pair's own largest drift, because honest drift spans six orders of magnitude between engines.
double driftStrength(const Selection& selection, qsizetype position, int side = 1) {
    const double drift = std::abs(selection.driftAt(position, side).value_or(0));
    double largest = drift;
    for (int other = 1; drift > 0 && other < selection.sides(); ++other)
        largest = std::max(largest, selection.pair(other).comparison.maxDrift.value_or(0));
    return drift == 0 ? 0 : 0.1 + 0.6 * drift / largest;
}

} // namespace

void TokenStreams::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = Theme::of(this);
    QPainter painter(viewport());
    if (m_rows.empty()) {
        painter.setFont(QApplication::font());
        painter.setPen(theme.muted);
        painter.drawText(viewport()->rect(), Qt::AlignCenter,
                         m_selection.empty() ? tr("No answer was recorded. The Notes and Log tabs say why.")
                                             : tr("Nothing of these answers arrived."));
        return;
    }
    for (int side = 1; side < sides(); ++side)
        painter.fillRect(pane(side).left() - PaneGap / 2, 0, 1, height(), theme.border);
    const int first = verticalScrollBar()->value();
    for (int row = first; row < std::ssize(m_rows) && row < first + visibleRows(); ++row)
        paintRow(painter, row);
    paintOverview(painter);
}

void TokenStreams::paintRow(QPainter& painter, int row) const {
    const Theme& theme = Theme::of(this);
    const qsizetype begin = m_rows[row].begin;
    const qsizetype end = m_rows[row].end;
    const QRect line(GutterWidth, rowTop(row), pane(sides() - 1).right() - GutterWidth, rowHeight() - 4);
    painter.setFont(scaledFont(QApplication::font(), 0.85));
    if (m_rows[row].folded) {
        const std::string count = counted(end - begin, m_selection.textOnly() ? "character" : "token");
        const bool holdsBit = m_selection.firstBit() >= begin && m_selection.firstBit() < end;
        paintChip(painter, line,
                  tr("⋯  %1 folded%2; click to show  ⋯").arg(shown(count), holdsBit ? tr(", with the first bit") : ""),
                  theme.tint(theme.accent, 0.12), theme.accent);
        return;
    }
    painter.setPen(theme.muted);
    painter.drawText(QRect(0, line.top(), GutterWidth - 8, line.height()),
                     Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, QString::number(begin));
    for (int side = 0; side < sides(); ++side) {
        const std::vector<QRect> places = boxes(side, row);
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
        outline(m_selection.position(), QPen(theme.accent, hasFocus() ? 2 : 1, Qt::DotLine));
        for (int other = 1; other < sides(); ++other)
            if (side == 0 || side == other)
                outline(m_selection.fork(other), QPen(theme.differs, 2));
    }
}

bool TokenStreams::inTail(int side, qsizetype position) const {
    // A is compared for as long as any other side follows it.
    for (int other = 1; other < sides(); ++other)
        if ((side == 0 || side == other) && position <= m_selection.fork(other).value_or(position))
            return false;
    return true;
}

QColor TokenStreams::fillOf(int side, qsizetype position) const {
    const Theme& theme = Theme::of(this);
    if (m_matched[side][position])
        return theme.tint(theme.agrees, 0.45);
    if (position == m_selection.fork(marked(side)))
        return theme.tint(theme.differs, 0.2);
    if (m_selection.textOnly())
        return theme.card;
    // A margin belongs to one answer, so it has a meaning after the fork too.
    if (const auto margin = m_selection.marginAt(side, position); m_tint == Tint::Margin && margin && *margin < 1)
        return theme.tint(theme.accent, 0.1 + 0.45 * std::pow(1 - std::max(*margin, 0.0), 3));
    if (const double strength = driftStrength(m_selection, position, marked(side));
        m_tint == Tint::Drift && strength > 0)
        return theme.tint(theme.drift, strength);
    return theme.tint(theme.muted, inTail(side, position) ? 0.05 : 0.1);
}

void TokenStreams::paintToken(QPainter& painter, int side, qsizetype position, const QRect& box) const {
    const Theme& theme = Theme::of(this);
    const bool characters = m_selection.textOnly();
    const bool fork = position == m_selection.fork(marked(side));
    const bool backwards = m_streams[side].rightToLeft(position);
    const int flags = Qt::AlignVCenter | Qt::AlignAbsolute | (backwards ? Qt::AlignRight : Qt::AlignLeft);
    const QColor fill = fillOf(side, position);
    paintChip(painter, box.adjusted(0, 0, characters ? 0 : -1, 0), {}, fill, fill);

    QFont face = font();
    face.setBold(fork);
    painter.setFont(face);
    QString text = m_streams.at(side).text(position);
    QRect area = characters ? box : box.adjusted(1, 0, backwards ? -2 : 0, 0);
    painter.setLayoutDirection(backwards ? Qt::RightToLeft : Qt::LeftToRight);
    // Most tokens begin with a space. Its dot is faint, so that the text still reads as words.
    if (text.startsWith(' ')) {
        const int space = fontMetrics().horizontalAdvance(' ');
        painter.setPen(theme.tint(theme.muted, 0.7));
        painter.drawText(area, flags, "·");
        area.adjust(backwards ? 0 : space, 0, backwards ? -space : 0, 0);
        text.remove(0, 1);
    }
    // Muted text could not be read on a tint.
    const bool tinted =
        m_matched[side][position] || (m_tint == Tint::Margin && m_selection.marginAt(side, position).value_or(1) < 1);
    painter.setPen(inTail(side, position) && !tinted ? theme.muted : theme.text);
    painter.drawText(area, flags, text.replace(' ', u'·'));
    painter.setLayoutDirection(Qt::LeftToRight);
    if (position == m_selection.firstBit(marked(side)))
        painter.fillRect(box.left(), box.bottom(), box.width() - 1, 3, theme.accent);
    if (m_matched[side][position])
        painter.fillRect(box.left(), box.top(), box.width(), 2, theme.agrees);
}

void TokenStreams::paintOverview(QPainter& painter) const {
    const Theme& theme = Theme::of(this);
    const QRect strip = overview();
    const qsizetype length = m_rows.back().end;
    const auto yOf = [&](qsizetype position) {
        return strip.top() + static_cast<int>(position * strip.height() / length);
    };
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.fillRect(strip, theme.tint(theme.muted, 0.1));
    const qsizetype compared =
        std::min<qsizetype>(m_selection.fork().value_or(length), std::ssize(m_selection.pair().drift));
    if (std::ssize(m_overview) != std::max(0, strip.height()) + 1) {
        m_overview.assign(std::max(0, strip.height()) + 1, 0);
        for (qsizetype position = 0; strip.height() > 0 && position < std::min(compared, length); ++position) {
            const int top = yOf(position) - strip.top();
            for (int y = top; y < std::max(top + 1, yOf(position + 1) - strip.top()); ++y)
                m_overview[y] = std::max(m_overview[y], driftStrength(m_selection, position));
        }
    }
    for (int y = 0; y < std::ssize(m_overview); ++y)
        if (m_overview[y] > 0)
            painter.fillRect(strip.left(), strip.top() + y, strip.width(), 1, theme.tint(theme.drift, m_overview[y]));
    for (int side = 2; side < sides(); ++side)
        if (const auto fork = m_selection.fork(side))
            painter.fillRect(strip.left() - 3, yOf(*fork), strip.width() + 3, 3, theme.side(side));
    if (const auto fork = m_selection.fork()) {
        painter.fillRect(strip.adjusted(0, yOf(*fork) - strip.top(), 0, 0), QBrush(theme.border, Qt::BDiagPattern));
        painter.fillRect(strip.left() - 3, yOf(*fork), strip.width() + 3, 4, theme.differs);
    }
    if (const auto bit = m_selection.firstBit())
        painter.fillRect(strip.left() - 3, yOf(*bit), strip.width() + 3, 2, theme.accent);
    const int first = verticalScrollBar()->value();
    const int last = std::min(first + visibleRows(), static_cast<int>(m_rows.size())) - 1;
    const int top = yOf(m_rows[first].begin);
    painter.setPen(theme.muted);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(strip.left(), top, strip.width() - 1, std::max(3, yOf(m_rows[last].end) - top));
}

} // namespace neartie::ui
