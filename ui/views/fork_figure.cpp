#include "views/fork_figure.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "views/pair_view.h"

#include <QPainter>
#include <QTextLayout>

namespace neartie::ui {
namespace {

QString onOneLine(std::string_view text) {
    return shown(replaceAll(text, "\n", " ↵ "));
}

/// One side's answer, under its name. Gives the height.
int paintAnswer(QPainter& painter, const QPoint& origin, int width, const Excerpt& answer, int side,
                const Theme& theme) {
    const int unit = painter.fontMetrics().height();
    paintSideBadge(painter, QRect(origin, QSize(unit + 2, unit + 2)), side, theme);
    painter.setPen(theme.muted);
    const QRect name(origin.x() + unit * 3 / 2, origin.y(), width - unit * 3 / 2, unit + 2);
    painter.drawText(name, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(shown(answer.label), Qt::ElideMiddle, name.width()));
    const QString parting = onOneLine(answer.parting);
    const qsizetype space = parting.size() > 1 && parting.startsWith(' ') ? 1 : 0;
    return unit * 3 / 2 + paintParagraph(painter, origin + QPoint(0, unit * 3 / 2), width,
                                         {{onOneLine(answer.common) + parting.left(space), theme.text},
                                          {parting.mid(space), theme.differs, theme.tint(theme.differs, 0.2), true},
                                          {onOneLine(answer.rest), theme.muted}});
}

/// What one side gave each of the two tokens. Gives the height.
int paintChoices(QPainter& painter, const QPoint& origin, int width, const ForkPicture& picture, int side,
                 const Theme& theme) {
    const int unit = painter.fontMetrics().height();
    const QFont plain = painter.font();
    double largest = 1e-9;
    int ofTokens = 0;
    for (const ForkPicture::Choice& choice : picture.choices) {
        largest = std::max({largest, choice.probability[0].value_or(0), choice.probability[1].value_or(0)});
        ofTokens = std::max(
            ofTokens, QFontMetrics(scaledFont(plain, 1, true)).horizontalAdvance(onOneLine(choice.token).trimmed()));
    }
    ofTokens = std::min(ofTokens + unit / 2, width / 3);
    for (int index = 0; const ForkPicture::Choice& choice : picture.choices) {
        const bool isChosen = index == side;
        const QRect line(origin.x(), origin.y() + index++ * unit * 5 / 4, width, unit);
        const std::optional<double> probability = choice.probability.at(side);
        const QRectF bar(line.left() + ofTokens, line.top() + unit / 8.0,
                         std::max(width - ofTokens - 6 * unit, unit) * probability.value_or(0) / largest, unit * 0.75);
        paintChip(painter, bar, {}, theme.tint(theme.side(side), isChosen ? 1 : 0.35), theme.text);
        painter.setFont(scaledFont(plain, 1, isChosen));
        painter.setPen(isChosen ? theme.text : theme.muted);
        painter.drawText(line, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(onOneLine(choice.token).trimmed(), Qt::ElideRight, ofTokens));
        painter.drawText(line.adjusted(qRound(bar.right()) - line.left() + unit / 3, 0, 0, 0), Qt::AlignVCenter,
                         shown(choice.percent.at(side)) + (isChosen ? " ✓" : ""));
    }
    painter.setFont(plain);
    return static_cast<int>(picture.choices.size()) * unit * 5 / 4;
}

} // namespace

int paintParagraph(QPainter& painter, const QPoint& origin, int width, const std::vector<TextRun>& runs) {
    QString text;
    QList<QTextLayout::FormatRange> formats;
    for (const TextRun& run : runs) {
        QTextCharFormat format;
        format.setForeground(run.ink);
        if (run.fill.isValid())
            format.setBackground(run.fill);
        if (run.isBold)
            format.setFontWeight(QFont::Bold);
        formats.push_back({static_cast<int>(text.size()), static_cast<int>(run.text.size()), format});
        text += run.text;
    }
    QTextLayout layout(text, painter.font());
    QTextOption wrapping;
    wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(wrapping);
    layout.setFormats(formats);
    qreal height = 0;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid() && !text.isEmpty(); line = layout.createLine()) {
        line.setLineWidth(width);
        line.setPosition({0, height});
        height += 1.12 * line.height();
    }
    layout.endLayout();
    layout.draw(&painter, origin);
    return qRound(height);
}

int paintFork(QPainter& painter, const QPoint& origin, int width, const ForkPicture& picture, const Theme& theme) {
    constexpr std::size_t CharactersOfPrompt = 200;
    const int unit = painter.fontMetrics().height();
    int y = origin.y();
    if (!picture.prompt.empty())
        y += unit * 2 / 3 + paintParagraph(painter, origin, width,
                                           {{QObject::tr("Prompt  "), theme.muted},
                                            {onOneLine(shortened(picture.prompt, CharactersOfPrompt)), theme.text}});
    const int column = (width - 3 * unit / 2) / 2;
    const auto placeOf = [&](int side) { return QPoint(origin.x() + side * (width - column), y); };
    int height = 0;
    for (int side = 0; const Excerpt& answer : picture.answers) {
        height = std::max(height, unit / 2 + paintAnswer(painter, placeOf(side), column, answer, side, theme));
        ++side;
    }
    y += height;
    for (const int side : {0, 1})
        height = paintChoices(painter, placeOf(side), column, picture, side, theme);
    y += height;
    return y - origin.y() + paintParagraph(painter, placeOf(0), width, {{sentence(picture.remark), theme.muted}});
}

ForkFigure::ForkFigure() {
    setObjectName("forkFigure");
    setAccessibleName(tr("Two answers at their fork"));
    QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
}

void ForkFigure::setPicture(ForkPicture picture) {
    m_picture = std::move(picture);
    QStringList spoken;
    for (const Excerpt& answer : m_picture.answers)
        spoken << shown(answer.label + ": " + answer.common + answer.parting + answer.rest);
    setAccessibleDescription(spoken.join('\n'));
    updateGeometry();
    update();
}

int ForkFigure::heightForWidth(int width) const {
    QPixmap nothing(1, 1);
    QPainter painter(&nothing);
    painter.setFont(font());
    return paintFork(painter, {}, width, m_picture, Theme::of(this));
}

void ForkFigure::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintFork(painter, {}, width(), m_picture, Theme::of(this));
}

} // namespace neartie::ui
