#pragma once

#include "kit/worker.h"
#include "models/selection.h"

#include <QPlainTextEdit>

namespace neartie::ui {

/// Read-only text that keeps its last lines.
class TextView : public QPlainTextEdit {
public:
    TextView(const char* name, const QString& spoken);
};

/// Marks the lines of a server's log that tell of an error.
void markErrorsIn(TextView& log);

/// The log of the start that gave answer B. It is read on a worker, and only while it is in view.
class LogView : public TextView {
public:
    explicit LogView(Selection& selection);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void load();

    Selection& m_selection;
    std::optional<StartId> m_start; ///< The start whose log is shown, or on its way.
    Worker m_reader;
};

} // namespace neartie::ui
