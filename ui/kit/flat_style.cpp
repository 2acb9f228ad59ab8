#include "kit/flat_style.h"

#include "kit/theme.h"

#include <QPainter>
#include <QStyleOption>
#include <QWidget>

namespace neartie::ui {
namespace {

const Theme& themeFor(const QStyleOption* option) {
    return Theme::get(Theme::isDark(option->palette));
}

bool isPrimary(const QStyleOption* option, const QWidget* widget) {
    return widget != nullptr && widget->property(FlatStyle::Primary).toBool() &&
           option->state.testFlag(QStyle::State_Enabled);
}

void paintRounded(QPainter* painter, const QRect& rect, const QPen& pen, const QBrush& brush, double radius) {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(pen);
    painter->setBrush(brush);
    painter->drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter->restore();
}

void paintButton(const QStyleOption* option, QPainter* painter, bool primary) {
    const Theme& theme = themeFor(option);
    const bool pressed = option->state.testFlag(QStyle::State_Sunken);
    const bool hovered = option->state.testFlags(QStyle::State_MouseOver | QStyle::State_Enabled);
    const double touch = pressed ? 0.22 : hovered ? 0.1 : 0;
    const QColor fill = theme.tint(theme.accent, primary ? 1 - touch : touch);
    paintRounded(painter, option->rect, primary ? fill : theme.border, fill, 5);
    if (option->state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange))
        paintRounded(painter, option->rect.adjusted(2, 2, -2, -2), primary ? theme.card : theme.accent, Qt::NoBrush, 3);
}

/// Fusion's empty box cannot be seen on a dark card.
void paintCheckBox(const QStyleOption* option, QPainter* painter) {
    const Theme& theme = themeFor(option);
    const bool on = option->state.testFlag(QStyle::State_On);
    const QColor fill = option->state.testFlag(QStyle::State_Enabled) ? theme.accent : theme.muted;
    paintRounded(painter, option->rect, on ? fill : theme.muted, on ? fill : theme.card, 3);
    if (!on)
        return;
    const QRectF box = option->rect;
    const auto at = [&box](double x, double y) { return box.topLeft() + QPointF(x * box.width(), y * box.height()); };
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(QPen(theme.card, 1.8));
    painter->drawPolyline(QPolygonF{at(0.24, 0.52), at(0.43, 0.72), at(0.77, 0.28)});
    painter->restore();
}

void paintRadioButton(const QStyleOption* option, QPainter* painter) {
    const Theme& theme = themeFor(option);
    const bool on = option->state.testFlag(QStyle::State_On);
    const double radius = option->rect.height() / 2.0;
    paintRounded(painter, option->rect, on ? theme.accent : theme.muted, theme.card, radius);
    if (on)
        paintRounded(painter, option->rect.adjusted(3, 3, -3, -3), theme.accent, theme.accent, radius);
}

void paintSlider(const QStyleOption* option, QPainter* painter, const QRect& handle) {
    const Theme& theme = themeFor(option);
    const QColor ink = option->state.testFlag(QStyle::State_Enabled) ? theme.accent : theme.muted;
    QRect track(option->rect.left(), handle.center().y() - 2, option->rect.width(), 5);
    paintRounded(painter, track, Qt::NoPen, theme.tint(theme.muted, 0.5), 2);
    track.setRight(handle.center().x());
    paintRounded(painter, track, Qt::NoPen, ink, 2);
    paintRounded(painter, handle, option->state.testFlag(QStyle::State_HasFocus) ? theme.text : ink, ink,
                 handle.height() / 2.0);
}

} // namespace

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
    const Theme& theme = themeFor(option);
    const bool onButton = widget != nullptr && widget->inherits("QPushButton");
    if (element == PE_PanelButtonCommand)
        paintButton(option, painter, isPrimary(option, widget));
    else if (element == PE_IndicatorCheckBox)
        paintCheckBox(option, painter);
    else if (element == PE_IndicatorRadioButton)
        paintRadioButton(option, painter);
    else if (element == PE_Frame || element == PE_FrameLineEdit)
        paintRounded(painter, option->rect, option->state.testFlag(State_HasFocus) ? theme.accent : theme.border,
                     Qt::NoBrush, 3);
    else if (element != PE_FrameTabWidget && element != PE_FrameTabBarBase && element != PE_FrameStatusBarItem &&
             !(element == PE_FrameFocusRect && onButton))
        QProxyStyle::drawPrimitive(element, option, painter, widget);
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    const Theme& theme = themeFor(option);
    const QRect& rect = option->rect;
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
    const auto* bar = qstyleoption_cast<const QStyleOptionProgressBar*>(option);
    if (element == CE_PushButtonLabel && button != nullptr && isPrimary(option, widget)) {
        QStyleOptionButton inverted = *button;
        inverted.palette.setColor(QPalette::ButtonText, theme.card);
        QProxyStyle::drawControl(element, &inverted, painter, widget);
    } else if (element == CE_TabBarTabShape) {
        if (option->state.testFlag(State_Selected))
            painter->fillRect(rect.left() + 6, rect.bottom() - 2, rect.width() - 12, 2, theme.accent);
    } else if (const auto* menu = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
               menu != nullptr && element == CE_MenuBarItem) {
        if (option->state.testFlag(State_Selected))
            paintRounded(painter, rect, Qt::NoPen, theme.border, 4);
        painter->setPen(theme.text);
        painter->drawText(rect, Qt::AlignCenter | Qt::TextShowMnemonic, menu->text);
    } else if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
        painter->fillRect(rect, theme.card);
    } else if (element == CE_ProgressBarGroove) {
        paintRounded(painter, rect, Qt::NoPen, theme.border, 3);
    } else if (element == CE_ProgressBarContents && bar != nullptr && bar->maximum > 0) {
        const int done = qRound(1.0 * rect.width() * bar->progress / bar->maximum);
        if (done > 0)
            paintRounded(painter, QRect(rect.topLeft(), QSize(done, rect.height())), Qt::NoPen, theme.accent, 3);
    } else if (element != CE_Splitter && element != CE_MenuBarEmptyArea) {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                                   const QWidget* widget) const {
    const Theme& theme = themeFor(option);
    if (control == CC_SpinBox) {
        paintRounded(painter, option->rect, option->state.testFlag(State_HasFocus) ? theme.accent : theme.border,
                     theme.card, 3);
        painter->setPen(theme.muted);
        painter->drawText(subControlRect(control, option, SC_SpinBoxUp, widget), Qt::AlignCenter, "▴");
        painter->drawText(subControlRect(control, option, SC_SpinBoxDown, widget), Qt::AlignCenter, "▾");
        return;
    }
    if (control == CC_Slider)
        return paintSlider(option, painter, subControlRect(control, option, SC_SliderHandle, widget));
    if (control != CC_ScrollBar) {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
        return;
    }
    painter->fillRect(option->rect, theme.card);
    paintRounded(painter, subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2), Qt::NoPen,
                 theme.tint(theme.muted, option->state.testFlag(State_MouseOver) ? 0.8 : 0.45), 3);
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
    if (metric == PM_ScrollBarExtent)
        return 11;
    return metric == PM_SplitterWidth ? 8 : QProxyStyle::pixelMetric(metric, option, widget);
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                                  const QWidget* widget) const {
    const QSize hint = QProxyStyle::sizeFromContents(type, option, size, widget);
    if (type == CT_PushButton)
        return {std::max(size.width() + 28, 68), hint.height() + 6};
    if (type == CT_MenuBarItem)
        return hint + QSize(6, 6);
    return type == CT_LineEdit ? hint + QSize(0, 4) : hint;
}

} // namespace neartie::ui
