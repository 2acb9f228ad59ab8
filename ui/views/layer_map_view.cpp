#include "views/layer_map_view.h"

#include "base/text.h"
#include "kit/strings.h"
#include "wording/pair_text.h"
#include "wording/trace_text.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace neartie::ui {

struct LayerMapView::Frame {
    QRectF area;
    double positions = 1;
    int layers = 1;
    double logitsHeight = 0;
    /// The powers of ten at which the shading begins and ends.
    double faintest = 0, strongest = -12;

    double xOf(std::size_t position) const {
        return area.left() + area.width() * static_cast<double>(position) / positions;
    }
    /// The logits have a line of their own, at the top.
    QRectF rectOf(std::optional<int> layer, std::size_t position) const {
        const double height = (area.height() - logitsHeight - 3) / layers;
        return {xOf(position), layer ? area.bottom() - (*layer + 1) * height : area.top(),
                std::max(area.width() / positions, 1.0), layer ? height : logitsHeight};
    }
    double strengthOf(double size) const {
        return 0.15 + 0.85 * std::clamp((std::log10(size) - faintest) / (strongest - faintest), 0.0, 1.0);
    }
};

LayerMapView::LayerMapView(Selection& selection) : TraceFigure(selection) {
    setObjectName("layerMap");
    setAccessibleName(tr("Map of layers by positions"));
}

QString LayerMapView::caption() const {
    return shown(captionOfMap(found()));
}

LayerMapView::Frame LayerMapView::frame() const {
    const double line = fontMetrics().height();
    Frame placed{.area = QRectF(rect()).adjusted(fontMetrics().horizontalAdvance(tr("layer 00")) + 8, 4,
                                                 -fontMetrics().horizontalAdvance("1e-00") - 2 * line, -line - 6),
                 .positions = static_cast<double>(std::max<std::size_t>(found().positions, 1)),
                 .logitsHeight = 0.7 * line};
    for (const MapCell& cell : found().map) {
        placed.layers = std::max(placed.layers, cell.layer.value_or(0) + 1);
        if (cell.size > 0) {
            placed.faintest = std::min(placed.faintest, std::floor(std::log10(cell.size)));
            placed.strongest = std::max(placed.strongest, std::ceil(std::log10(cell.size)));
        }
    }
    placed.faintest = std::min(placed.faintest, placed.strongest - 1);
    return placed;
}

void LayerMapView::paintAxes(QPainter& painter, const Frame& placed) const {
    const Theme& theme = Theme::of(this);
    const double line = fontMetrics().height();
    painter.setPen(theme.muted);
    const auto name = [&](const QString& text, double middle) {
        painter.drawText(QRectF(0, middle - line / 2, placed.area.left() - 6, line), Qt::AlignRight | Qt::TextDontClip,
                         text);
    };
    name(tr("logits"), placed.rectOf(std::nullopt, 0).center().y());
    name(tr("layer %1").arg(placed.layers - 1), placed.rectOf(placed.layers - 1, 0).top() + 0.6 * line);
    if (placed.layers > 1)
        name(tr("layer 0"), placed.area.bottom() - line / 2);

    const double border = std::min(placed.xOf(found().promptLength), placed.area.right());
    const QRectF prompt(QPointF(placed.area.left(), placed.area.bottom() + 4), QPointF(border, height()));
    const QRectF answer(prompt.topRight(), QPointF(placed.area.right(), height()));
    const auto fitted = [&](const QString& text, const QRectF& room) {
        return fontMetrics().elidedText(text, Qt::ElideRight, qRound(room.width()));
    };
    painter.drawText(prompt, Qt::AlignHCenter,
                     fitted(tr("prompt, %1").arg(shown(counted(found().promptLength, "position"))), prompt));
    painter.drawText(answer, Qt::AlignLeft, fitted(tr(" answer"), answer));
    painter.drawLine(QPointF(border, placed.area.top()), QPointF(border, height()));
    painter.setPen(theme.differs);
    if (found().endsAtFork)
        painter.drawText(answer.translated(answer.width() + 2, 0), Qt::AlignLeft | Qt::TextDontClip, tr("fork"));
}

void LayerMapView::paintScale(QPainter& painter, const Frame& placed) const {
    const Theme& theme = Theme::of(this);
    const double line = fontMetrics().height();
    const QRectF bar(placed.area.right() + 0.7 * line, placed.area.top(), 0.7 * line,
                     placed.area.height() - 1.5 * line);
    const QRectF same(bar.left(), placed.area.bottom() - line, bar.width(), line);
    const auto name = [&](const QString& text, double top) {
        painter.drawText(QRectF(bar.right() + 4, top, 0, line), Qt::TextDontClip, text);
    };
    painter.setPen(theme.muted);
    painter.fillRect(same, theme.tint(theme.muted, 0.15));
    name(tr("same"), same.top());
    if (!found().origin)
        return;
    QLinearGradient shades(bar.bottomLeft(), bar.topLeft());
    shades.setColorAt(0, theme.tint(theme.differs, 0.15));
    shades.setColorAt(1, theme.differs);
    painter.fillRect(bar, shades);
    name(QString("1e%1").arg(placed.strongest), bar.top());
    name(QString("1e%1").arg(placed.faintest), bar.bottom() - line);
}

void LayerMapView::paint(QPainter& painter) const {
    const Theme& theme = Theme::of(this);
    const Frame placed = frame();
    // Where positions are narrower than a pixel, one that differs must not be hidden by one that does not.
    for (const bool differing : {false, true})
        for (const MapCell& cell : found().map)
            if (cell.differs == differing)
                painter.fillRect(placed.rectOf(cell.layer, cell.position),
                                 differing ? theme.tint(theme.differs, placed.strengthOf(cell.size))
                                           : theme.tint(theme.muted, 0.15));
    paintAxes(painter, placed);
    paintScale(painter, placed);
    painter.setPen(theme.text);
    if (const std::optional<std::size_t> position = selectedPosition(); position && *position < found().positions)
        painter.drawRect(placed.rectOf(0, *position).united(placed.rectOf(std::nullopt, *position)));
    painter.setRenderHint(QPainter::Antialiasing);
    const ExpertChanges experts = found().experts.value_or(ExpertChanges());
    for (const ExpertChange& change : experts.changed)
        paintSymbol(painter, placed.rectOf(change.layer, change.position).center(), Symbol::Diamond, theme.accent);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(theme.text, 2));
    if (const std::optional<Origin>& origin = found().origin) {
        // An origin outside the layers comes after them if they all agree, and otherwise before them.
        const bool atLogits = !origin->layer && std::ranges::none_of(found().map, [](const MapCell& cell) {
            return cell.layer && cell.differs;
        });
        painter.drawEllipse(
            placed.rectOf(atLogits ? std::nullopt : std::optional(origin->layer.value_or(0)), origin->position)
                .center(),
            6, 6);
    }
}

std::optional<TraceFigure::Hit> LayerMapView::hitAt(const QPointF& point) const {
    const Frame placed = frame();
    constexpr double ReachOfMark = 6;
    const ExpertChanges experts = found().experts.value_or(ExpertChanges());
    for (const ExpertChange& change : experts.changed)
        if ((placed.rectOf(change.layer, change.position).center() - point).manhattanLength() < ReachOfMark)
            return Hit{shown(describe(change)), change.position};
    for (const MapCell& cell : found().map)
        if (placed.rectOf(cell.layer, cell.position).contains(point))
            return Hit{tr("%1, position %2: %3")
                           .arg(cell.layer ? tr("Layer %1").arg(*cell.layer) : tr("Logits"),
                                QString::number(cell.position),
                                cell.differs ? tr("about %1 apart").arg(figureText(cell.size)) : tr("the same bits")),
                       cell.position};
    return std::nullopt;
}

} // namespace neartie::ui
