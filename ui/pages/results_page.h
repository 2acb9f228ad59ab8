#pragma once

#include "models/selection.h"

#include <QWidget>

namespace neartie::ui {

class Dialogs;
class VerdictBanner;

/// The verdict, and the views that follow one selection.
class ResultsPage : public QWidget {
    Q_OBJECT
public:
    ResultsPage(Selection& selection, Dialogs& dialogs);

signals:
    void exportRequested();
    void copyImageRequested();
    /// For a copy of this arm, with the switches that its findings suggest.
    void addArmRequested(int arm);
    void isolateRequested(int arm);
    /// The next replies are not to join these.
    void startOverRequested();

private:
    QWidget* makeBanner();
    void addReplyActions(VerdictBanner* banner, const QList<QWidget*>& forRecordings);
    QWidget* makeSide();
    QWidget* makeTabs();
    QWidget* makeFooter();

    Selection& m_selection;
    Dialogs& m_dialogs;
};

} // namespace neartie::ui
