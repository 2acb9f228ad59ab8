#pragma once

#include "models/live_bench.h"
#include "models/selection.h"
#include "report/card.h"

#include <QWidget>

class QPushButton;

namespace neartie::ui {

class BenchControls;
class Dialogs;
class Label;
class PaneFiller;
class TryStrip;
class ViewSharing;

/// The controls of the next try, over the answers of one try and the list of them all.
class BenchPage : public QWidget {
    Q_OBJECT

public:
    BenchPage(LiveBench& bench, Dialogs& dialogs);
    ~BenchPage() override;

    void setSettings(const BenchSettings& settings);
    const Selection& selection() const { return m_selection; }
    /// Of the try on show. Empty if there is none.
    std::optional<CardContent> card() const;

signals:
    void askRequested(const neartie::BenchSettings& settings);
    void confirmRequested(const neartie::BenchSettings& settings);
    void copyImageRequested();
    void editRequested();

private:
    QLayout* makeStatus();
    QWidget* makeViews();
    QWidget* makeStrip();
    const Try* tryAt(int place) const;
    void ask(const BenchSettings& settings);
    void showTries();
    void showTry(int place);
    void compareWith(int place);
    void showServer(ServerState state, const QString& detail);

    LiveBench& m_bench;
    Selection m_selection;
    qsizetype m_openingPosition = 0; ///< Where the try on show was opened. Any other position is the user's choice.
    bool m_isAwaitingTry = false;
    BenchControls* m_controls;
    ViewSharing* m_sharing;
    PaneFiller* m_filler;
    TryStrip* m_strip;
    Label *m_outcome, *m_server, *m_failure;
    QPushButton *m_confirm, *m_copy, *m_edit;
};

} // namespace neartie::ui
