#pragma once

#include "views/stream_layout.h"

#include <QRect>

namespace neartie::ui {

/// Where the streams' panes, rows and tokens lie in a viewport of one size, at one scroll position.
/// It refers to the streams and the rows, so make one for each event and do not keep it.
struct StreamGeometry {
    static constexpr int GutterWidth = 40;
    static constexpr int OverviewWidth = 12;
    static constexpr int PaneGap = 16;

    /// A token, or the folded row.
    struct Hit {
        int side = 0;
        qsizetype position = 0;
        bool folded = false;
    };

    const std::vector<Stream>& streams;
    const std::vector<StreamRow>& rows;
    QSize viewport;
    int rowHeight = 0;
    int firstRow = 0; ///< The row at the top of the viewport.

    int sides() const { return static_cast<int>(streams.size()); }
    QRect pane(int side) const;
    QRect overview() const;
    int rowTop(int row) const;
    int visibleRows() const;
    /// One past the last row in view.
    int endRow() const;
    /// The boxes of a row's tokens on one side.
    std::vector<QRect> boxes(int side, int row) const;
    /// Null if the token is folded away or beyond its answer.
    QRect tokenRect(int side, qsizetype position) const;
    std::optional<Hit> hitAt(const QPoint& point) const;
};

} // namespace neartie::ui
