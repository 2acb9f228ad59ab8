#include "views/kernel_map_view.h"

#include "base/text.h"
#include "kit/strings.h"
#include "kit/theme.h"
#include "wording/map_text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace neartie::ui {

KernelMapView::KernelMapView() {
    setObjectName("kernelMap");
    setAccessibleName(tr("Map of kernels"));
    setFont(scaledFont(font(), 0.85));
}

void KernelMapView::setResults(ResultsPtr results) {
    m_results = std::move(results);
    m_order.clear();
    for (std::size_t line = 0; m_results->recording.map && line < map().lines.size(); ++line)
        m_order.push_back(line);
    std::stable_partition(m_order.begin(), m_order.end(), [&](std::size_t line) {
        const KernelLine& own = map().lines[line];
        return own.results.size() != 1 || isWrong(own, 0);
    });
    setMinimumHeight(qRound(lineHeight() * (static_cast<double>(m_order.size()) + 1.3)));
    setAccessibleDescription(m_order.empty() ? QString() : caption());
    update();
}

QString KernelMapView::caption() const {
    return shown(m_results->text.map.value().headline + " " + CaptionOfKernelMap);
}

double KernelMapView::lineHeight() const {
    return fontMetrics().height() + 3;
}

QRectF KernelMapView::stripAt(std::size_t place) const {
    const double letter = fontMetrics().averageCharWidth();
    const double names = std::min(36 * letter, 0.3 * width());
    const double remarks = std::min(30 * letter, 0.25 * width());
    return {names, lineHeight() * (static_cast<double>(place) + 1.2), width() - names - remarks, lineHeight() - 3};
}

double KernelMapView::xOf(std::size_t rows) const {
    const QRectF strip = stripAt(0);
    return strip.left() + strip.width() * std::log(rows) / std::log(std::max<std::size_t>(found().mostRows, 1) + 1);
}

QString KernelMapView::remarkOn(std::size_t line) const {
    const KernelLine& own = map().lines[line];
    if (own.runs.empty())
        return tr("not mapped");
    for (const KernelRun& run : own.runs)
        if (std::ranges::any_of(run.results, [&](std::size_t result) { return isWrong(own, result); }))
            return tr("✗ wrong at %1").arg(shown(counted(run.rows, "row")));
    if (!own.repeats)
        return tr("does not repeat");
    QStringList parts;
    for (const Boundary& boundary : found().boundaries)
        if (boundary.line == line)
            parts << (!boundary.rows ? tr("this length")
                      : boundary.backends[0] == boundary.backends[1]
                          ? QString::number(*boundary.rows)
                          : tr("%1, to %2").arg(*boundary.rows).arg(shown(boundary.backends[1])));
    return !parts.empty()            ? tr("at %1").arg(parts.join(", "))
           : own.results.size() == 1 ? tr("the same bits")
                                     : tr("as above");
}

void KernelMapView::paintLine(QPainter& painter, std::size_t place) const {
    const Theme& theme = Theme::of(this);
    const KernelLine& line = map().lines[m_order[place]];
    const QRectF strip = stripAt(place);
    for (auto run = line.runs.begin(); run != line.runs.end(); ++run) {
        const double band = strip.height() / static_cast<double>(run->results.size());
        const std::size_t next = std::next(run) != line.runs.end() ? std::next(run)->rows : run->rows + 1;
        for (double top = strip.top(); const std::size_t result : run->results) {
            const QColor colour = isWrong(line, result) ? theme.text : theme.state(static_cast<int>(result));
            const QRectF cell(QPointF(xOf(run->rows), top), QPointF(xOf(run->rows + 1), top + band));
            // Where a row is narrower than a pixel, it is still given one.
            painter.fillRect(QRectF(cell.topRight(), QPointF(xOf(next), cell.bottom())), theme.tint(colour, 0.45));
            painter.fillRect(cell.adjusted(-0.5, 0, 0.5, 0), colour);
            top += band;
        }
    }
    const auto write = [&](const QString& text, double left, double right, Qt::Alignment side) {
        painter.drawText(QRectF(QPointF(left, strip.top() - 2), QPointF(right, strip.bottom() + 2)),
                         side | Qt::AlignVCenter,
                         fontMetrics().elidedText(text, Qt::ElideMiddle, qRound(right - left)));
    };
    painter.setPen(line.results.size() == 1 && !isWrong(line, 0) ? theme.muted : theme.text);
    const std::string type = line.op.starts_with("MUL_MAT") && !line.weights.empty()
                                 ? " " + std::string(split(line.inputTypes, ',').front())
                                 : "";
    write(shown(nameOfKernel(line) + type), 0, strip.left() - 8, Qt::AlignRight);
    write(remarkOn(m_order[place]), strip.right() + 8, width(), Qt::AlignLeft);
}

void KernelMapView::paintEvent(QPaintEvent* /*event*/) {
    if (m_order.empty())
        return;
    QPainter painter(this);
    for (std::size_t place = 0; place < m_order.size(); ++place)
        paintLine(painter, place);
    painter.setPen(Theme::of(this).muted);
    painter.drawText(QRectF(0, 0, stripAt(0).left() - 8, lineHeight()), Qt::AlignRight, tr("rows in the step"));
    for (std::size_t rows = 1; rows <= found().mostRows; rows *= 2) {
        painter.drawText(QRectF(xOf(rows) + 3, 0, 0, lineHeight()), Qt::TextDontClip, QString::number(rows));
        painter.drawLine(QPointF(xOf(rows), 2), QPointF(xOf(rows), lineHeight()));
    }
}

QString KernelMapView::wordsAt(const QPointF& point) const {
    for (std::size_t place = 0; place < m_order.size(); ++place) {
        const KernelLine& line = map().lines[m_order[place]];
        const QRectF strip = stripAt(place);
        for (const KernelRun& run : strip.contains(point) ? line.runs : std::vector<KernelRun>()) {
            if (point.x() < xOf(run.rows) - 0.5 || point.x() > xOf(run.rows + 1) + 0.5)
                continue;
            const auto band = static_cast<std::size_t>((point.y() - strip.top()) / strip.height() *
                                                       static_cast<double>(run.results.size()));
            return tr("%1 (%2) on %3, with %4: %5")
                .arg(shown(nameOfKernel(line)), shown(line.inputTypes), shown(run.backend),
                     shown(counted(run.rows, "row")),
                     shown(describe(line.results[run.results[std::min(band, run.results.size() - 1)]])));
        }
    }
    return {};
}

bool KernelMapView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), plainTip(wordsAt(help->pos())), this);
    return true;
}

} // namespace neartie::ui
