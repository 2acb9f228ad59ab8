#pragma once

#include "models/selection.h"
#include "views/stream_layout.h"

#include <QAbstractScrollArea>

namespace neartie::ui {

/// The two selected answers side by side, aligned by position. The overview strip is its scroll bar.
class TokenStreams : public QAbstractScrollArea {
    Q_OBJECT
public:
    explicit TokenStreams(Selection& selection);

    /// Where a token is painted, in the viewport. Null if it is folded away or beyond its answer.
    QRect tokenRect(int side, qsizetype position) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    struct Hit {
        int side = 0;
        qsizetype position = 0;
        bool folded = false;
    };

    void loadPair();
    void layOut();
    void reveal();
    void moveRows(int rows);
    void paintRow(QPainter& painter, int row) const;
    void paintToken(QPainter& painter, int side, qsizetype position, const QRect& box) const;
    void paintOverview(QPainter& painter) const;
    std::optional<Hit> hitAt(const QPoint& point) const;
    QRect pane(int side) const;
    QRect overview() const;
    int rowHeight() const;
    int rowTop(int row) const;
    int visibleRows() const;

    Selection& m_selection;
    std::array<Stream, 2> m_streams;
    std::vector<StreamRow> m_rows;
    bool m_unfolded = false;
    bool m_draggingOverview = false;
    int m_side = 1; ///< The one last clicked, which Copy takes.
};

} // namespace neartie::ui
