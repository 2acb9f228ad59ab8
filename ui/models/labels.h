#pragma once

#include "evidence/payload.h"

#include <QString>

namespace neartie::ui {

/// The window's labels for one kind of answer. A new kind needs one more entry in labels.cpp.
/// The nouns that the reports use too are in evidence/kind_traits.h.
struct Labels {
    /// Each position depends on those before it. Only then can answers fork, and a line join their points.
    bool sequential = true;
    /// The server's numbers are logprobs. Otherwise they are probabilities.
    bool logprobs = true;

    // Nouns. The comments give those of tokens.
    QString positionTitle; ///< "Position"
    QString unit;          ///< "nats", of drift and margin.
    QString driftTitle;    ///< "Drift"
    QString drift;         ///< "drift"

    // Columns of the Near-ties table.
    QString contextColumn;
    QString driftColumn;

    // Plots.
    QString largestDriftAxis;
    QString driftSeries;
    QString driftPlotTip;
    QString driftPlotCaption;
    QString driftPlotNote;

    QString signedDriftLabel; ///< In the inspector.
    QString nearTiesHint;
};

const Labels& labelsOf(AnswerKind kind);

} // namespace neartie::ui
