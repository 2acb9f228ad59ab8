#include "running/live_copies.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"

#include <QPainter>
#include <QTextLayout>

#include <algorithm>
#include <utility>

namespace neartie::ui {

LiveCopies::LiveCopies() {
    setObjectName("liveCopies");
    setAccessibleName(tr("Copies of the current round"));
    setMinimumHeight(90);
}

void LiveCopies::clear() {
    m_texts = m_forked = {};
    update();
}

void LiveCopies::apply(const LiveUpdate& live) {
    m_texts.apply(live);
    if (std::ranges::any_of(m_texts.copies(), [](const LiveTexts::Copy& copy) { return copy.fork.has_value(); })) {
        m_forked = m_texts;
        m_forkedRound = live.round;
    }
    update();
}

const LiveRound* LiveCopies::showLastFork() {
    if (m_forked.copies().empty())
        return nullptr;
    m_texts = m_forked;
    update();
    return &m_forkedRound;
}

QString LiveCopies::text(int copy) const {
    return copy < std::ssize(m_texts.copies()) ? shownLines(m_texts.copies()[copy].bytes) : QString();
}

QString LiveCopies::status(int copy) const {
    if (copy >= std::ssize(m_texts.copies()))
        return {};
    const LiveTexts::Copy& one = m_texts.copies()[copy];
    if (one.fork)
        return tr("≠ forks at %1").arg(one.fork->position);
    if (one.dropped)
        return tr("too much to show");
    return one.ends.empty() ? tr("waiting") : shown(counted(one.ends.size(), "token"));
}

void LiveCopies::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(Theme::of(this).muted);
    const int total = static_cast<int>(m_texts.copies().size());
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
    const LiveTexts::Copy& copy = m_texts.copies()[index];
    paintChip(painter, rect, {}, theme.tint(copy.fork ? theme.differs : theme.muted, 0.08), theme.text);
    QRect area = rect.adjusted(8, 6, -8, -6);
    painter.setFont(scaledFont(font(), 0.88, true));
    painter.drawText(area, Qt::AlignLeft, (copy.background ? tr("Other prompt %1") : tr("Copy %1")).arg(index + 1));
    painter.setFont(scaledFont(font(), 0.88, copy.fork.has_value()));
    painter.setPen(copy.fork ? theme.differs : theme.muted);
    painter.drawText(area, Qt::AlignRight, status(index));
    area.setTop(area.top() + fontMetrics().height() + 4);
    paintText(painter, copy, area);
}

void LiveCopies::paintText(QPainter& painter, const LiveTexts::Copy& copy, const QRect& area) const {
    const Theme& theme = Theme::of(this);
    // Cut in large steps, so that lines do not wrap anew with every token. A fork stays in view.
    constexpr std::size_t step = 2000;
    const std::string_view bytes = copy.bytes;
    const std::size_t focus = copy.fork ? copy.fork->begin : bytes.size();
    const std::size_t first = focus / step > 1 ? (focus / step - 1) * step : 0;
    QString words = shownLines(bytes.substr(first, focus - first));
    const int before = static_cast<int>(words.size());
    QList<QTextLayout::FormatRange> formats;
    if (copy.fork) {
        const QString token = tokenLabel(bytes.substr(focus, copy.fork->end - focus));
        words += token + shownLines(bytes.substr(copy.fork->end, step));
        const int after = before + static_cast<int>(token.size());
        formats = {{before, after - before, {}}, {after, static_cast<int>(words.size()) - after, {}}};
        formats[0].format.setBackground(theme.differs);
        formats[0].format.setForeground(theme.card);
        formats[0].format.setFontWeight(QFont::Bold);
        formats[1].format.setForeground(theme.muted);
    }
    QTextLayout layout(words.replace('\n', QChar::LineSeparator), fixedFont());
    QTextOption wrapping;
    wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(wrapping);
    layout.setFormats(formats);
    const int pitch = QFontMetrics(fixedFont()).lineSpacing();
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(area.width());
        line.setPosition(QPoint(0, line.lineNumber() * pitch));
    }
    layout.endLayout();
    const int room = std::max(area.height() / pitch, 1);
    int top = std::max(layout.lineCount() - room, 0);
    if (copy.fork)
        top = std::clamp(layout.lineForTextPosition(before).lineNumber() - room / 3, 0, top);
    painter.save();
    painter.setClipRect(area.x(), area.y(), area.width(), room * pitch);
    painter.setPen(copy.background ? theme.muted : theme.text);
    layout.draw(&painter, area.topLeft() - QPoint(0, top * pitch));
    painter.restore();
}

} // namespace neartie::ui
