#pragma once

#include "models/selection.h"

#include <QWidget>

namespace neartie::ui {

/// The verdict, and the views that follow one selection.
class ResultsPage : public QWidget {
    Q_OBJECT
public:
    explicit ResultsPage(Selection& selection);

signals:
    void exportRequested();
    void copyImageRequested();
    /// For a copy of this arm, with the switches that its findings suggest.
    void addArmRequested(int arm);
    void isolateRequested(int arm);

private:
    QWidget* makeBanner();
    QWidget* makeSide();
    QWidget* makeTabs();
    QWidget* makeFooter();

    Selection& m_selection;
};

} // namespace neartie::ui
