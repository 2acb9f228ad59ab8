#pragma once

#include "runner/observer.h"

#include <QWidget>

class QProgressBar;

namespace neartie::ui {

class Label;

/// The steps of an investigation side by side, each with how far it has come.
class StepBars : public QWidget {
    Q_OBJECT
public:
    StepBars();
    void clear();
    void setProgress(const StepProgress& progress);
    /// The step that was going is done only if the run `finished`.
    void end(bool finished);

private:
    struct Part {
        Label* state;
        QProgressBar* bar;
    };

    void setPart(Step step, double done, const QString& state);

    std::vector<Part> m_parts;
    std::optional<Step> m_current;
};

} // namespace neartie::ui
