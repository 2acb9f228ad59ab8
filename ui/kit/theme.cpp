#include "kit/theme.h"

#include "kit/flat_style.h"

#include <QApplication>
#include <QPainter>
#include <QToolTip>
#include <QWidget>

#include <array>

namespace neartie::ui {

const Theme& Theme::get(bool dark) {
    static const Theme day{.dark = false,
                           .window = 0xF1F3F6,
                           .card = 0xFFFFFF,
                           .border = 0xD5DAE1,
                           .text = 0x1C2430,
                           .muted = 0x667080,
                           .accent = 0x0B66B3,
                           .differs = 0xC2410C,
                           .agrees = 0x007A63,
                           .doubt = 0x8A6500,
                           .drift = 0xF0A51E,
                           .sideA = 0x5B6778,
                           .sideB = 0x6D4FD1};
    static const Theme night{.dark = true,
                             .window = 0x14171C,
                             .card = 0x1E232B,
                             .border = 0x363E4A,
                             .text = 0xE4E8EE,
                             .muted = 0x98A2B1,
                             .accent = 0x5CB0F0,
                             .differs = 0xFF8F5A,
                             .agrees = 0x43CBA9,
                             .doubt = 0xE6C84F,
                             .drift = 0xB9770E,
                             .sideA = 0xA3AFC0,
                             .sideB = 0xB09BFF};
    return dark ? night : day;
}

bool Theme::isDark(const QPalette& palette) {
    return palette.color(QPalette::Window).lightness() < 128;
}

const Theme& Theme::of(const QWidget* widget) {
    return get(isDark(widget->palette()));
}

QPalette Theme::palette() const {
    QPalette made(card, window);
    const auto set = [&made](std::initializer_list<QPalette::ColorRole> roles, const QColor& color) {
        for (const auto role : roles)
            made.setColor(role, color);
    };
    set({QPalette::Window}, window);
    set({QPalette::Base, QPalette::Button, QPalette::ToolTipBase}, card);
    set({QPalette::AlternateBase}, tint(muted, 0.06));
    set({QPalette::Mid}, border);
    set({QPalette::PlaceholderText}, tint(muted, 0.75));
    set({QPalette::Highlight, QPalette::Link}, accent);
    set({QPalette::HighlightedText}, card);
    set({QPalette::ToolTipText}, text);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        made.setColor(role, text);
        made.setColor(QPalette::Disabled, role, tint(muted, 0.6));
    }
    return made;
}

QColor Theme::color(Tone tone) const {
    return std::array{text, muted, accent, differs, agrees, doubt}.at(static_cast<std::size_t>(tone));
}

QColor Theme::arm(int index) const {
    static constexpr std::array<QRgb, 6> onLight{0x0072B2, 0xD98200, 0x009E73, 0xC2579A, 0x555E6B, 0xD0490A};
    static constexpr std::array<QRgb, 6> onDark{0x56B4E9, 0xF0A830, 0x35C79E, 0xE392C3, 0xC3CAD4, 0xFF7F4D};
    return (dark ? onDark : onLight).at(index % onLight.size());
}

QColor Theme::side(int index) const {
    return std::array{sideA, sideB, arm(2), arm(0), arm(3), arm(1)}.at(index % 6);
}

QColor Theme::state(int index) const {
    static constexpr std::array<QRgb, 7> hues{0xE69F00, 0x56B4E9, 0xCC79A7, 0x009E73, 0xE0D030, 0xD55E00, 0x7F6BE0};
    return index == 0 ? tint(muted, 0.16) : tint(hues.at((index - 1) % hues.size()), dark ? 0.5 : 0.55);
}

QColor Theme::tint(const QColor& color, double strength) const {
    const auto mix = [strength](int from, int to) { return qRound(from + (to - from) * strength); };
    return {mix(card.red(), color.red()), mix(card.green(), color.green()), mix(card.blue(), color.blue())};
}

void applyTheme(const Theme& theme) {
    if (dynamic_cast<FlatStyle*>(QApplication::style()) == nullptr)
        QApplication::setStyle(new FlatStyle);
    QApplication::setPalette(theme.palette());
    QToolTip::setPalette(theme.palette());
}

QFont scaledFont(QFont font, double factor, bool bold) {
    if (font.pointSizeF() > 0)
        font.setPointSizeF(font.pointSizeF() * factor);
    else
        font.setPixelSize(qRound(font.pixelSize() * factor));
    font.setBold(bold);
    return font;
}

QFont fixedFont(double factor) {
    QFont font = scaledFont(QApplication::font(), factor);
    font.setFamilies({"DejaVu Sans Mono", "monospace"});
    font.setStyleHint(QFont::Monospace);
    return font;
}

Symbol armSymbol(int arm) {
    return static_cast<Symbol>(arm % 5);
}

void paintSymbol(QPainter& painter, const QPointF& centre, Symbol symbol, const QColor& color) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.translate(centre);
    if (symbol == Symbol::Diamond)
        painter.rotate(45);
    if (symbol == Symbol::InvertedTriangle)
        painter.rotate(180);
    if (symbol == Symbol::Circle)
        painter.drawEllipse(QPointF(), 4.5, 4.5);
    else if (symbol == Symbol::Square || symbol == Symbol::Diamond)
        painter.drawRect(QRectF(-4, -4, 8, 8));
    else
        painter.drawPolygon(QPolygonF({{-5, 4}, {5, 4}, {0, -5}}));
    painter.restore();
}

} // namespace neartie::ui
