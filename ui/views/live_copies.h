#pragma once

#include "runner/live_feed.h"

#include <QWidget>

namespace neartie::ui {

/// The copies of the current round as they stream, side by side. It shows the end of each, and judges nothing.
class LiveCopies : public QWidget {
    Q_OBJECT
public:
    LiveCopies();
    void apply(const LiveUpdate& live);
    void clear();
    /// What a copy has said lately.
    QString text(int copy) const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Copy {
        std::string bytes;
        std::size_t tokens = 0;
        bool company = false;
        bool dropped = false;
    };

    void paintCopy(QPainter& painter, int index, const QRect& rect) const;

    int m_round = -1;
    std::vector<Copy> m_copies;
};

} // namespace neartie::ui
