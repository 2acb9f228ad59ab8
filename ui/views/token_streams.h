#pragma once

#include "models/selection.h"
#include "views/overview_strip.h"
#include "views/stream_painter.h"

#include <QAbstractScrollArea>

namespace neartie::ui {

/// The selected answers side by side, aligned by position. The overview strip is its scroll bar.
class TokenStreams : public QAbstractScrollArea {
    Q_OBJECT
public:
    explicit TokenStreams(Selection& selection);

    StreamTint tint() const { return m_tint; }
    void setTint(StreamTint tint);
    /// Highlights the matches on every side, and goes to the first at or after the position.
    void find(const QString& text);
    /// To the next or previous position where a match begins, going round at the ends.
    void stepMatch(int direction);
    const std::vector<qsizetype>& matches() const { return m_matches; }
    void copyText(int side) const;

    /// Where a token is painted, in the viewport. Null if it is folded away or beyond its answer.
    QRect tokenRect(int side, qsizetype position) const;

signals:
    void matchesChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    void loadPair();
    void match();
    void layOut();
    int sides() const { return static_cast<int>(m_streams.size()); }
    StreamGeometry currentGeometry() const;
    int visibleRows() const { return currentGeometry().visibleRows(); }
    /// Scrolls to the selected position, and unfolds it if need be.
    void reveal();
    void moveRows(int rows);

    Selection& m_selection;
    std::vector<Stream> m_streams{2};
    StreamTint m_tint = StreamTint::Drift;
    std::string m_needle;
    std::vector<qsizetype> m_matches;
    std::vector<std::vector<bool>> m_matched; ///< By side and position.
    std::vector<StreamRow> m_rows;
    OverviewStrip m_overview;
    bool m_unfolded = false;
    bool m_draggingOverview = false;
};

} // namespace neartie::ui
