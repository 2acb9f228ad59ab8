#pragma once

#include "kit/widgets.h"
#include "models/selection.h"

namespace neartie::ui {

/// The verdict's labelled lines, whole, beside the selected fork and the table of what was tried.
class SummaryView : public QWidget {
    Q_OBJECT

public:
    explicit SummaryView(Selection& selection);

    /// The table, for those who share it as a picture.
    QWidget* findings() const { return m_findings; }

signals:
    /// By the name that DetailTabs has for it. Empty: the two answers.
    void viewRequested(const QString& view);

private:
    QWidget* makeLines();
    QWidget* makeFork();

    Selection& m_selection;
    QWidget* m_findings = nullptr;
};

} // namespace neartie::ui
