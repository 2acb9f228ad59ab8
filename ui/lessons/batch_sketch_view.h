#pragma once

#include "lessons/story.h"

#include <QWidget>

namespace neartie::ui {

/// The steps of a server as columns of rows. A drag, or the arrow keys, move the step at which another request arrives.
class BatchSketchView : public QWidget {
    Q_OBJECT

public:
    explicit BatchSketchView(BatchSketch sketch);
    const BatchSketch::Arrival& arrival() const { return m_sketch.arrivals.at(m_arrival); }

signals:
    void moved();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int steps() const { return static_cast<int>(m_sketch.arrivals.size()); }
    void moveTo(int step);

    BatchSketch m_sketch;
    int m_arrival;
};

} // namespace neartie::ui
