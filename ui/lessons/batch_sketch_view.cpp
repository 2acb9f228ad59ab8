#include "lessons/batch_sketch_view.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"

#include <QKeyEvent>
#include <QPainter>

namespace neartie::ui {

BatchSketchView::BatchSketchView(BatchSketch sketch) : m_sketch(std::move(sketch)), m_arrival(steps() - 1) {
    setObjectName("batchSketch");
    setAccessibleName(tr("The steps of a server. Left and Right move the stranger's arrival"));
    setMinimumHeight(13 * fontMetrics().height());
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::SizeHorCursor);
}

void BatchSketchView::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = Theme::of(this);
    QPainter painter(this);
    const double unit = fontMetrics().height();
    const double slot = 1.0 * width() / steps();
    const double floor = height() - 2.4 * unit;
    const auto most = static_cast<double>(std::ranges::max(arrival().otherRows) + 1);
    const double row = (floor - 2.2 * unit) / most;
    for (int step = 0; step < steps(); ++step) {
        const std::size_t others = arrival().otherRows.at(step);
        const bool isWatched = std::cmp_equal(step, m_sketch.watchedStep);
        const QColor mark = arrival().crosses ? theme.differs : theme.accent;
        const auto box = [&](double first, double rows) {
            return QRectF(slot * (step + 0.12), floor - (first + rows) * row, slot * 0.76,
                          std::max(rows * row - 2, 2.0));
        };
        if (isWatched)
            paintChip(painter, QRectF(slot * step, 1.8 * unit, slot, height() - 1.8 * unit), {}, theme.tint(mark, 0.12),
                      mark);
        paintChip(painter, box(0, 1), row > unit ? tr("you") : QString(), isWatched ? mark : theme.accent, theme.card);
        // Many rows are drawn as one block.
        const std::size_t blocks = row > 5 ? others : std::min<std::size_t>(others, 1);
        for (std::size_t block = 0; block < blocks; ++block)
            paintChip(painter, box(1 + static_cast<double>(block), blocks == others ? 1 : static_cast<double>(others)),
                      {}, theme.tint(theme.sideB, 0.55), theme.card);
        painter.setPen(isWatched ? mark : theme.muted);
        painter.drawText(QRectF(slot * step, floor, slot, 2.4 * unit), Qt::AlignCenter,
                         tr("word %1\n%2").arg(step + 1).arg(shown(counted(others + 1, "row"))));
    }
    paintChip(painter, QRectF(slot * m_arrival + 2, 0, slot - 4, 1.5 * unit), tr("◂ stranger ▸"), theme.sideB,
              theme.card);
    const double boundary = floor - (static_cast<double>(m_sketch.boundary) - 1) * row - 1;
    painter.setPen(QPen(theme.differs, 1.5, Qt::DashLine));
    painter.drawLine(QPointF(0, boundary), QPointF(width(), boundary));
    painter.drawText(QPointF(4, boundary - 5), tr("boundary: %1").arg(shown(counted(m_sketch.boundary, "row"))));
}

void BatchSketchView::moveTo(int step) {
    m_arrival = std::clamp(step, 0, steps() - 1);
    update();
    emit moved();
}

void BatchSketchView::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void BatchSketchView::mouseMoveEvent(QMouseEvent* event) {
    moveTo(event->pos().x() * steps() / width());
}

void BatchSketchView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        moveTo(m_arrival + (event->key() == Qt::Key_Left ? -1 : 1));
    else
        QWidget::keyPressEvent(event);
}

} // namespace neartie::ui
