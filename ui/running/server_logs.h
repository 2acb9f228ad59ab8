#pragma once

#include "kit/widgets.h"
#include "model/study.h"

class QLineEdit;
class QPlainTextEdit;
class QTabWidget;

namespace neartie::ui {

/// A tab for each arm's log, and a field that searches the one in front.
class ServerLogs : public Card {
    Q_OBJECT
public:
    ServerLogs();
    void clear();
    void addArm(const Arm& arm);
    void append(ArmId arm, const QString& lines);
    /// Leaves the tab alone while the user searches it.
    void bringForward(ArmId arm);

private:
    QPlainTextEdit* log(int tab) const;
    void search(bool backward);
    void highlight();

    QTabWidget* m_tabs;
    QLineEdit* m_query;
    Label* m_matches;
};

} // namespace neartie::ui
