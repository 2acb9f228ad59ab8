#include "kit/bits_view.h"

#include "kit/theme.h"

#include <QPainter>

#include <bit>

namespace neartie::ui {

BitsView::BitsView() {
    setObjectName("bits");
    setAccessibleName(tr("The bits of the two numbers"));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

void BitsView::setFloats(float a, float b) {
    setBits(std::bit_cast<std::uint32_t>(a), std::bit_cast<std::uint32_t>(b), 32);
}

void BitsView::setDoubles(double a, double b) {
    setBits(std::bit_cast<std::uint64_t>(a), std::bit_cast<std::uint64_t>(b), 64);
}

void BitsView::setBits(std::uint64_t a, std::uint64_t b, int count) {
    m_bits = {a, b};
    m_count = count;
    setAccessibleDescription(tr("%1 of %2 bits differ").arg(std::popcount(a ^ b)).arg(count));
    updateGeometry();
    update();
}

QSize BitsView::sizeHint() const {
    return {34 * fontMetrics().height(), minimumSizeHint().height()};
}

// A float64 takes two pairs of rows.
QSize BitsView::minimumSizeHint() const {
    return {34 * 6, (1 + 2 * m_count / 32) * rowHeight()};
}

void BitsView::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = Theme::of(this);
    QPainter painter(this);
    const double step = std::min(width() / 34.0, 1.0 * fontMetrics().height());
    const int exponentEnd = m_count == 32 ? 9 : 12;
    const auto left = [&](int column) { return step * (column + 1.5); };
    painter.setFont(scaledFont(font(), 0.8));
    painter.setPen(theme.muted);
    painter.drawText(QRectF(left(0), 0, step, rowHeight()), Qt::AlignCenter, "±");
    painter.drawText(QRectF(left(1), 0, step * (exponentEnd - 1), rowHeight()), Qt::AlignCenter, tr("exponent"));
    painter.drawText(QRectF(left(exponentEnd), 0, step * (32 - exponentEnd), rowHeight()), Qt::AlignCenter,
                     tr("fraction"));
    QFont digits = fixedFont();
    digits.setPixelSize(std::min(static_cast<int>(step * 1.35), rowHeight() - 5));
    for (int bit = 0; bit < m_count; ++bit) {
        const std::uint64_t mask = std::uint64_t{1} << (m_count - 1 - bit);
        const bool differs = ((m_bits[0] ^ m_bits[1]) & mask) != 0;
        const int row = bit < 32 ? 1 : 3;
        const QRectF column(left(bit % 32), rowHeight() * row, step, 2 * rowHeight() - 1);
        if (differs || (bit > 0 && bit < exponentEnd))
            painter.fillRect(column, differs ? theme.tint(theme.differs, 0.25) : theme.tint(theme.muted, 0.12));
        painter.setPen(differs ? theme.differs : theme.muted);
        if (differs)
            painter.drawRect(column);
        digits.setBold(differs);
        painter.setFont(digits);
        for (const int side : {0, 1}) {
            const QRectF box(column.left(), column.top() + side * rowHeight(), step, rowHeight());
            painter.setPen(differs ? theme.text : theme.muted);
            painter.drawText(box, Qt::AlignCenter, (m_bits.at(side) & mask) != 0 ? "1" : "0");
            painter.setPen(theme.side(side));
            if (bit % 32 == 0)
                painter.drawText(box.translated(-1.5 * step, 0), Qt::AlignCenter, side == 0 ? "A" : "B");
        }
    }
}

} // namespace neartie::ui
