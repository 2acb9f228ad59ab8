#pragma once

#include "models/selection.h"

#include <QWidget>

class QPushButton;

class QTabBar;

namespace neartie::ui {

class DetailTabs;
class Dialogs;
class ExchangeView;
class PaneFiller;
class TraceView;
class ViewSharing;

/// The verdict, over its summary or the views that follow one selection.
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
    void lessonRequested();
    /// To ask for the selected answer again at the bench, begun with these words.
    void benchRequested(const std::string& beginning);
    /// For the arm that the findings suggest.
    void addArmRequested();
    /// Its one arm has no server yet.
    void studyRequested(const neartie::Study& study);
    void investigateRequested(neartie::ArmId arm);
    void traceRequested(const neartie::Pair& pair);
    /// The next replies are not to join these.
    void startOverRequested();

private:
    /// By the name that DetailTabs has for it. Empty: the two answers.
    void showView(const QString& view, bool fillsWindow = false);
    QLayout* makeActions();
    QPushButton* makeTraceButton();
    QList<QWidget*> makeRecordingActions();
    QList<QWidget*> makeReplyActions();
    QWidget* makeViews();
    QWidget* makeSide();
    QWidget* makeInspector(QWidget* streams);
    void showKeys(const QPoint& place);
    QWidget* makeFooter();

    Selection& m_selection;
    ViewSharing* m_sharing;
    ExchangeView* m_exchange;
    TraceView* m_trace;
    DetailTabs* m_tabs;
    PaneFiller* m_filler;
    QTabBar* m_parts;
};

} // namespace neartie::ui
