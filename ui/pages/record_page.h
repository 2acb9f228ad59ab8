#pragma once

#include "capture/proxy.h"
#include "kit/worker.h"

#include <QWidget>

class QLineEdit;
class QPushButton;
class QSpinBox;
class QTreeWidget;

namespace neartie::ui {

class Label;

/// Runs the proxy of `neartie record`, and lists the turns as they end.
class RecordPage : public QWidget {
    Q_OBJECT

public:
    /// Captures are written to this folder.
    explicit RecordPage(Path folder);

signals:
    /// One capture to investigate, or two to compare.
    void openRequested(const std::vector<neartie::Path>& captures);
    void failed(const QString& message);

private:
    QWidget* makeControls();
    QLayout* makeActions();
    void start();
    void addTurn(const QStringList& cells, bool isTurn);
    void refresh();

    Path m_folder;
    std::vector<Path> m_captures; ///< Those of this window that have a turn, the latest last.
    Path m_file;
    QString m_address; ///< Set while the proxy runs.
    int m_turns = 0;
    QLineEdit* m_url;
    QSpinBox* m_port;
    QPushButton* m_toggle;
    QPushButton* m_copy;
    QPushButton* m_investigate;
    QPushButton* m_compare;
    Label* m_status;
    QTreeWidget* m_list;
    Worker m_worker; ///< Holds the proxy. It is the last member, so the proxy's threads end first.
};

} // namespace neartie::ui
