#pragma once

#include "kit/theme.h"
#include "report/card.h"

#include <QWidget>

namespace neartie::ui {

/// Paints the prompt, the two answers at their fork and the two choices, in the painter's font, from `origin` down.
/// Gives the height that they take.
int paintFork(QPainter& painter, const QPoint& origin, int width, const ForkPicture& picture, const Theme& theme);

/// A run of text with one look.
struct TextRun {
    QString text;
    QColor ink, fill;
    bool isBold = false;
};
/// Paints the runs as one paragraph that wraps, and gives its height.
int paintParagraph(QPainter& painter, const QPoint& origin, int width, const std::vector<TextRun>& runs);

/// The same picture as a widget, which is as high as its content needs.
class ForkFigure : public QWidget {
public:
    ForkFigure();
    void setPicture(ForkPicture picture);

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    ForkPicture m_picture;
};

} // namespace neartie::ui
