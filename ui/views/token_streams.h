#pragma once

#include "models/selection.h"
#include "views/stream_layout.h"

#include <QAbstractScrollArea>

namespace neartie::ui {

/// The selected answers side by side, aligned by position. The overview strip is its scroll bar.
class TokenStreams : public QAbstractScrollArea {
    Q_OBJECT
public:
    enum class Tint { Drift, Margin };

    explicit TokenStreams(Selection& selection);

    Tint tint() const { return m_tint; }
    void setTint(Tint tint);
    /// Marks the matches on every side, and goes to the first at or after the position.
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
    static constexpr int GutterWidth = 40;
    static constexpr int OverviewWidth = 12;
    static constexpr int PaneGap = 16;

    struct Hit {
        int side = 0;
        qsizetype position = 0;
        bool folded = false;
    };

    void loadPair();
    void match();
    void layOut();
    int sides() const { return static_cast<int>(m_streams.size()); }
    /// The side whose marks this side shows. A shows B's.
    static int marked(int side) { return side == 0 ? 1 : side; }
    bool inTail(int side, qsizetype position) const;
    QColor fillOf(int side, qsizetype position) const;
    /// The boxes of a row's tokens on one side.
    std::vector<QRect> boxes(int side, int row) const;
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
    std::vector<Stream> m_streams{2};
    Tint m_tint = Tint::Drift;
    std::string m_needle;
    std::vector<qsizetype> m_matches;
    std::vector<std::vector<bool>> m_matched; ///< By side and position.
    std::vector<StreamRow> m_rows;
    /// The strongest drift at each height of the strip, so that scrolling is cheap.
    mutable std::vector<double> m_overview;
    bool m_unfolded = false;
    bool m_draggingOverview = false;
    int m_side = 1; ///< The one last clicked, which Copy takes.
};

} // namespace neartie::ui
