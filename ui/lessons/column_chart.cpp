#include "lessons/column_chart.h"

#include "kit/widgets.h"

#include <QPainter>

namespace neartie::ui {

ColumnChart::ColumnChart(const QString& title) {
    setObjectName("columns");
    setAccessibleName(title);
    setMinimumHeight(7 * fontMetrics().height());
}

void ColumnChart::setColumns(std::vector<Column> columns) {
    m_columns = std::move(columns);
    QStringList spoken;
    for (const Column& column : m_columns)
        if (!column.reading.isEmpty())
            spoken << column.name + ": " + column.reading;
    setAccessibleDescription(spoken.join("; "));
    update();
}

void ColumnChart::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = Theme::of(this);
    QPainter painter(this);
    painter.setPen(theme.muted);
    painter.drawText(rect(), Qt::AlignTop, accessibleName());
    const double unit = fontMetrics().height();
    const double floor = height() - 1.4 * unit;
    const double slot = (width() - 4 * unit) / std::max<int>(m_columns.size(), 1);
    const auto topOf = [&](double share) { return floor - 2 - share * (floor - 3 * unit); };
    for (int index = 0; index < std::ssize(m_columns); ++index) {
        const Column& column = m_columns[index];
        const double left = 2 * unit + slot * index;
        const double top = topOf(column.height);
        paintChip(painter, QRectF(left + slot * 0.15, top, slot * 0.7, floor - top), {},
                  column.marked ? theme.sideB : theme.tint(theme.muted, 0.35), theme.text);
        painter.setFont(scaledFont(font(), 1, column.marked));
        painter.setPen(column.marked ? theme.text : theme.muted);
        // A reading may be wider than its column. It must stay within the chart, and above the columns that it spans.
        const double wide = painter.fontMetrics().horizontalAdvance(column.reading);
        const double begin = std::max(std::min(left + (slot - wide) / 2, width() - wide), 0.0);
        double tallest = column.height;
        for (int other = 0; other < std::ssize(m_columns); ++other)
            if (const double middle = 2 * unit + slot * (other + 0.5);
                std::abs(middle - begin - wide / 2) < (wide + 0.7 * slot) / 2)
                tallest = std::max(tallest, m_columns[other].height);
        painter.drawText(QPointF(begin, topOf(tallest) - 0.4 * unit), column.reading);
        painter.drawText(QRectF(left, floor + 0.2 * unit, slot, unit), Qt::AlignCenter | Qt::TextDontClip, column.name);
    }
}

} // namespace neartie::ui
