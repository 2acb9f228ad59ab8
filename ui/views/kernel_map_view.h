#pragma once

#include "models/results.h"

#include <QWidget>

namespace neartie::ui {

/// The map of kernels: operators down, rows across, and one colour for each set of equal bits.
class KernelMapView : public QWidget {
    Q_OBJECT

public:
    KernelMapView();

    /// It draws nothing if they have no map.
    void setResults(ResultsPtr results);
    QString caption() const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    const KernelMap& map() const { return *m_results->recording.map; }
    const MapFindings& found() const { return m_results->findings.map.value(); }
    double lineHeight() const;
    /// The coloured part of the line at this place from the top.
    QRectF stripAt(std::size_t place) const;
    /// Where the cell of this number of rows begins. The scale is logarithmic.
    double xOf(std::size_t rows) const;
    QString remarkOn(std::size_t line) const;
    QString wordsAt(const QPointF& point) const;
    void paintLine(QPainter& painter, std::size_t place) const;

    ResultsPtr m_results;
    std::vector<std::size_t> m_order; ///< The map's lines from the top down: those of operators that vary come first.
};

} // namespace neartie::ui
