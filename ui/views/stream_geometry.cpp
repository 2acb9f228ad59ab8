#include "views/stream_geometry.h"

#include <algorithm>

namespace neartie::ui {

QRect StreamGeometry::pane(int side) const {
    const int share = (viewport.width() - GutterWidth - OverviewWidth) / sides();
    return {GutterWidth + side * share, 0, share - PaneGap, viewport.height()};
}

QRect StreamGeometry::overview() const {
    return {viewport.width() - OverviewWidth, 2, OverviewWidth - 1, viewport.height() - 4};
}

int StreamGeometry::rowTop(int row) const {
    return 3 + (row - firstRow) * rowHeight;
}

int StreamGeometry::visibleRows() const {
    return std::max(1, (viewport.height() - 3) / rowHeight);
}

int StreamGeometry::endRow() const {
    return std::min(firstRow + visibleRows(), static_cast<int>(rows.size()));
}

std::vector<QRect> StreamGeometry::boxes(int side, int row) const {
    const Stream& stream = streams.at(side);
    const QRect room = pane(side);
    std::vector<QRect> made;
    qsizetype position = rows[row].begin;
    for (const int left : stream.lefts(position, rows[row].end, room.width()))
        made.emplace_back(room.left() + left, rowTop(row), std::min(stream.width(position++), room.width()),
                          rowHeight - 4);
    return made;
}

QRect StreamGeometry::tokenRect(int side, qsizetype position) const {
    if (position >= streams.at(side).size() || rows[rowOf(rows, position)].folded)
        return {};
    const int row = rowOf(rows, position);
    return boxes(side, row).at(position - rows[row].begin);
}

std::optional<StreamGeometry::Hit> StreamGeometry::hitAt(const QPoint& point) const {
    const int row = firstRow + (point.y() - 1) / rowHeight;
    if (row < 0 || row >= endRow())
        return std::nullopt;
    if (rows[row].folded)
        return Hit{.folded = true};
    for (int side = 0; side < sides(); ++side)
        for (qsizetype position = rows[row].begin; position < rows[row].end; ++position)
            if (const QRect box = tokenRect(side, position); point.x() >= box.left() && point.x() <= box.right())
                return Hit{side, position};
    return std::nullopt;
}

} // namespace neartie::ui
