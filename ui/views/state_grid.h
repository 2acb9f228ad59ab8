#pragma once

#include "models/selection.h"

#include <QAbstractScrollArea>

namespace neartie::ui {

/// Every answer to the selected prompt, lettered and coloured by state, and grouped by arm, cell, start and round.
class StateGrid : public QAbstractScrollArea {
    Q_OBJECT
public:
    explicit StateGrid(Selection& selection);

    /// Where an answer is painted, in the viewport. Null if it is not in the grid.
    QRect answerRect(AnswerId answer) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    struct Tile {
        QRect rect;
        AnswerId answer{};
        std::size_t count = 0; ///< Of the answers that it stands for, in a cell too large to show whole.
    };
    struct Title {
        QRect rect;
        QString text;
        std::optional<ArmId> arm; ///< Set for an arm's title.
    };

    void layOut();
    int layOutCell(const Cell& cell, int top);
    int layOutReply(ArmId arm, int top);
    int layOutTally(const Cell& cell, int left, int top);
    int layOutStart(std::size_t number, int x, int top);
    void reveal();
    void paintTile(QPainter& painter, const Tile& tile) const;
    const Tile* tileAt(const QPoint& point) const;
    int tileSize() const { return fontMetrics().height() + 1; }

    Selection& m_selection;
    std::vector<Tile> m_tiles;
    std::vector<Title> m_titles;
};

} // namespace neartie::ui
