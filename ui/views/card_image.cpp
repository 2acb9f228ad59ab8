#include "views/card_image.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "models/results.h"
#include "views/fork_figure.h"

#include <QPainter>

namespace neartie::ui {
namespace {

void useFontOf(QPainter& painter, int pixels, bool isBold = false) {
    QFont font("DejaVu Sans");
    font.setPixelSize(pixels);
    font.setBold(isBold);
    painter.setFont(font);
}

/// Gives the card's height. `forkHeight` is that of the panel of the two answers, which an earlier pass has measured.
int paintCard(QPainter& painter, const CardContent& card, const Theme& theme, int& forkHeight) {
    constexpr int Margin = 48, Inner = CardWidth - 2 * Margin, Padding = 26, NameWidth = 140;
    constexpr std::size_t CharactersOfLine = 400;
    const VerdictLook look = lookOf(card.verdict);
    const QColor accent = theme.color(look.tone);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(0, 0, CardWidth, 8, accent);

    int y = 38;
    useFontOf(painter, 17, true);
    y += 6 + paintParagraph(painter, {Margin, y}, Inner, {{look.sign + "  " + shown(card.status).toUpper(), accent}});
    useFontOf(painter, 31, true);
    y += 18 + paintParagraph(painter, {Margin, y}, Inner, {{sentence(card.headline), theme.text}});

    if (!card.fork.answers.empty() || !card.fork.remark.empty()) {
        painter.setPen(theme.border);
        painter.setBrush(theme.card);
        painter.drawRoundedRect(QRectF(Margin + 0.5, y + 0.5, Inner - 1, forkHeight), 10, 10);
        useFontOf(painter, 20);
        forkHeight = 2 * Padding - 8 +
                     paintFork(painter, {Margin + Padding, y + Padding}, Inner - 2 * Padding, card.fork, theme);
        y += forkHeight + 24;
    }

    useFontOf(painter, 19);
    for (const auto& [name, value] : card.lines) {
        paintParagraph(painter, {Margin, y}, NameWidth, {{shown(name), theme.muted, {}, true}});
        y += 7 + paintParagraph(painter, {Margin + NameWidth, y}, Inner - NameWidth,
                                {{sentence(shortened(value, CharactersOfLine)), theme.text}});
    }
    painter.fillRect(Margin, y += 12, Inner, 1, theme.border);
    useFontOf(painter, 14);
    return y + 38 +
           paintParagraph(painter, {Margin, y + 14}, Inner,
                          {{shown(shortened(card.versions, CharactersOfLine)), theme.muted}});
}

} // namespace

QImage cardImage(const CardContent& card, const Theme& theme) {
    int forkHeight = 0;
    int height = 1;
    QImage image;
    // The first pass only measures.
    for (int pass = 0; pass < 2; ++pass) {
        image = QImage(CardWidth, height, QImage::Format_RGB32);
        image.fill(theme.window);
        QPainter painter(&image);
        height = paintCard(painter, card, theme, forkHeight);
    }
    return image;
}

} // namespace neartie::ui
