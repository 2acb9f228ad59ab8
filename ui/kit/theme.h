#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>

class QPainter;
class QPointF;
class QWidget;

namespace neartie::ui {

/// What a colour says. Each tone also has a sign or a word wherever it is used.
enum class Tone { Plain, Muted, Accent, Differs, Agrees, Doubt };

/// Every colour of the window. The hues are Okabe and Ito's, which colour-blind readers can tell apart.
struct Theme {
    bool dark = false;
    QColor window, card, border, text, muted, accent, differs, agrees, doubt, drift, sideA, sideB;

    static const Theme& get(bool dark);
    /// By the widget's own palette, so that a figure can be light while the window is dark.
    static const Theme& of(const QWidget* widget);
    static bool isDark(const QPalette& palette);

    QPalette palette() const;
    QColor color(Tone tone) const;
    QColor arm(int index) const;
    /// A fill for `text`. The first state is quiet, so that departures from it stand out.
    QColor state(int index) const;
    QColor side(int index) const;
    /// `color` thinned with the card's.
    QColor tint(const QColor& color, double strength) const;
};

/// Sets the application's style and palette.
void applyTheme(const Theme& theme);

QFont scaledFont(QFont font, double factor, bool bold = false);
QFont fixedFont(double factor = 1);

/// An arm has one symbol everywhere.
enum class Symbol { Circle, Square, Triangle, Diamond, InvertedTriangle };
Symbol armSymbol(int arm);
void paintSymbol(QPainter& painter, const QPointF& centre, Symbol symbol, const QColor& color);

} // namespace neartie::ui
