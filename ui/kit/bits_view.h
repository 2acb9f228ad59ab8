#pragma once

#include <QWidget>

#include <array>

namespace neartie::ui {

/// The bits of two numbers, one above the other, with those that differ boxed.
class BitsView : public QWidget {
public:
    BitsView();
    void setFloats(float a, float b);
    void setDoubles(double a, double b);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void setBits(std::uint64_t a, std::uint64_t b, int count);
    int rowHeight() const { return fontMetrics().height() + 3; }

    std::array<std::uint64_t, 2> m_bits{};
    int m_count = 32;
};

} // namespace neartie::ui
