#include "views/live_copies.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"

#include <QPainter>

#include <algorithm>

namespace neartie::ui {

LiveCopies::LiveCopies() {
    setObjectName("liveCopies");
    setAccessibleName(tr("Copies of the current round"));
    setMinimumHeight(90);
}

void LiveCopies::clear() {
    m_round = -1;
    m_copies.clear();
    update();
}

void LiveCopies::apply(const LiveUpdate& live) {
    if (std::exchange(m_round, live.round.id) != live.round.id) {
        m_copies.clear();
        for (const bool company : live.round.company)
            m_copies.push_back({.company = company});
    }
    for (const LiveTokens& arrived : live.copies) {
        if (arrived.copy < 0 || arrived.copy >= std::ssize(m_copies))
            continue;
        Copy& copy = m_copies[arrived.copy];
        copy.tokens += arrived.tokens.size();
        copy.dropped = copy.dropped || arrived.dropped;
        for (const std::string& token : arrived.tokens)
            copy.bytes += token;
        // Cut in large steps, so that lines do not wrap anew with every token.
        if (constexpr std::size_t kept = 2000; copy.bytes.size() > 2 * kept)
            copy.bytes.erase(0, copy.bytes.size() - kept);
    }
    update();
}

QString LiveCopies::text(int copy) const {
    return copy < std::ssize(m_copies) ? shownLines(m_copies[copy].bytes) : QString();
}

void LiveCopies::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(Theme::of(this).muted);
    const int total = static_cast<int>(m_copies.size());
    if (total == 0) {
        painter.drawText(rect(), Qt::AlignCenter, tr("Answers stream here once a server is ready."));
        return;
    }
    constexpr int gap = 6;
    const int mostColumns = std::max(1, width() / 190);
    const int rows = std::min((total + mostColumns - 1) / mostColumns, std::max(1, height() / 70));
    const int columns = std::min(mostColumns, (total + rows - 1) / rows);
    const int count = std::min(total, rows * columns);
    const int footer = count < total ? fontMetrics().height() + 2 : 0;
    if (footer > 0)
        painter.drawText(rect(), Qt::AlignBottom | Qt::AlignRight, tr("and %1 more").arg(total - count));
    const QSize step((width() + gap) / columns, (height() - footer + gap) / rows);
    for (int index = 0; index < count; ++index)
        paintCopy(
            painter, index,
            QRect(QPoint(index % columns * step.width(), index / columns * step.height()), step - QSize(gap, gap)));
}

void LiveCopies::paintCopy(QPainter& painter, int index, const QRect& rect) const {
    const Theme& theme = Theme::of(this);
    const Copy& copy = m_copies[index];
    paintChip(painter, rect, {}, theme.tint(theme.muted, 0.08), theme.text);
    QRect area = rect.adjusted(8, 6, -8, -6);
    painter.setFont(scaledFont(font(), 0.88, true));
    painter.drawText(area, Qt::AlignLeft, (copy.company ? tr("Company %1") : tr("Copy %1")).arg(index + 1));
    painter.setFont(scaledFont(font(), 0.88));
    painter.setPen(theme.muted);
    painter.drawText(area, Qt::AlignRight,
                     copy.dropped       ? tr("too fast to show")
                     : copy.tokens == 0 ? tr("waiting")
                                        : shown(counted(copy.tokens, "token")));
    area.setTop(area.top() + fontMetrics().height() + 4);
    painter.setFont(fixedFont());
    painter.setPen(copy.company ? theme.muted : theme.text);
    const int line = painter.fontMetrics().lineSpacing();
    area.setHeight(area.height() / line * line);
    const QString said = text(index);
    const bool overflows = painter.boundingRect(area, Qt::TextWordWrap, said).height() > area.height();
    painter.drawText(area, Qt::TextWordWrap | (overflows ? Qt::AlignBottom : Qt::AlignTop), said);
}

} // namespace neartie::ui
