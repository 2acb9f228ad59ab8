#pragma once

#include "models/selection.h"

#include <QWidget>

class QPushButton;

namespace neartie::ui {

class DetailTabs;
class Dialogs;
class ExchangeView;
class Inspector;
class TraceView;
class ViewSharing;
class VerdictBanner;

/// The verdict, and the views that follow one selection.
class ResultsPage : public QWidget {
    Q_OBJECT
public:
    ResultsPage(Selection& selection, Dialogs& dialogs);

    /// Selects the answers that were traced when this pair was asked for.
    void showTraceOf(const Pair& asked);

signals:
    /// To do what the findings advise.
    void adviceRequested();
    void exportRequested();
    void copyImageRequested();
    /// For the arm that the findings suggest.
    void addArmRequested();
    /// Its one arm has no server yet.
    void studyRequested(const neartie::Study& study);
    void investigateRequested(neartie::ArmId arm);
    void traceRequested(const neartie::Pair& pair);
    /// The next replies are not to join these.
    void startOverRequested();

private:
    QWidget* makeBanner();
    QPushButton* makeTraceButton();
    void addReplyActions(VerdictBanner* banner, const QList<QWidget*>& forRecordings);
    QWidget* makeSide();
    QWidget* makeInspector();
    void showKeys(const QPoint& place);
    QWidget* makeFooter();

    Selection& m_selection;
    ViewSharing* m_sharing;
    ExchangeView* m_exchange;
    TraceView* m_trace;
    DetailTabs* m_tabs;
};

} // namespace neartie::ui
