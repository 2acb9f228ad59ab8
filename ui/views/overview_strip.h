#pragma once

#include "models/selection.h"
#include "views/stream_geometry.h"

class QPainter;

namespace neartie::ui {

/// The whole answer in one narrow strip: its drift, the first bit, the forks, and the part in view.
class OverviewStrip {
public:
    /// Call when the selected answers change.
    void invalidate() { m_drift.clear(); }
    void paint(QPainter& painter, const Theme& theme, const Selection& selection, const StreamGeometry& geometry);

private:
    /// The strongest drift in each row of pixels. It is cached, so that scrolling does not visit every token.
    std::vector<double> m_drift;
};

} // namespace neartie::ui
