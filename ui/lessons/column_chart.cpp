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
    // The first column's reading goes over its taller neighbours, so it is drawn last.
    for (int index = static_cast<int>(m_columns.size()); index-- > 0;) {
        const Column& column = m_columns[index];
        const double left = 2 * unit + slot * index;
        const double top = floor - 2 - column.height * (floor - 3 * unit);
        paintChip(painter, QRectF(left + slot * 0.15, top, slot * 0.7, floor - top), {},
                  column.marked ? theme.sideB : theme.tint(theme.muted, 0.35), theme.text);
        painter.setFont(scaledFont(font(), 1, column.marked));
        painter.setPen(column.marked ? theme.text : theme.muted);
        // A reading may be wider than its column, and must stay within the chart.
        const double wide = painter.fontMetrics().horizontalAdvance(column.reading);
        painter.drawText(QPointF(std::max(std::min(left + (slot - wide) / 2, width() - wide), 0.0), top - 0.4 * unit),
                         column.reading);
        painter.drawText(QRectF(left, floor + 0.2 * unit, slot, unit), Qt::AlignCenter | Qt::TextDontClip, column.name);
    }
}

} // namespace neartie::ui
