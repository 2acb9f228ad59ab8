#pragma once

#include "analysis/tries.h"

#include <QListWidget>

namespace neartie::ui {

/// A row for each try. One is on show, and a second can be set against it.
class TryStrip : public QListWidget {
    Q_OBJECT

public:
    TryStrip();
    void setTries(const std::vector<Try>& tries);

signals:
    // Each has a place among the tries.
    void chosen(int place);
    void compared(int place);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
};

} // namespace neartie::ui
