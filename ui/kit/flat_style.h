#pragma once

#include <QProxyStyle>

namespace neartie::ui {

/// Fusion without its gradients. It reads only palettes: a style sheet would stop them reaching child widgets.
class FlatStyle : public QProxyStyle {
public:
    /// A button with this property set is its page's main action.
    static constexpr const char* Primary = "primary";

    FlatStyle() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override;
    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override;
    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override;
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override;
    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                           const QWidget* widget) const override;
};

} // namespace neartie::ui
