#pragma once

#include <QString>

namespace neartie::ui {

/// What the positions of an answer are.
enum class AnswerKind {
    Text,     ///< Characters. The server sent no tokens.
    Tokens,   ///< Tokens, each with logprobs if the server sent them.
    Decisions ///< A decision server's questions, each with a probability for every option.
};

/// How the window speaks of one kind of answer. A new kind needs one more entry in terms.cpp.
struct Terms {
    /// Each position depends on those before it. Only then can answers fork, and a line join their points.
    bool sequential = true;
    /// The server's numbers are logprobs. Otherwise they are probabilities.
    bool logprobs = true;

    // Nouns. The comments give those of tokens.
    QString positionTitle; ///< "Position"
    QString position;      ///< "position"
    QString candidate;     ///< "token": an entry of a top-k list.
    QString value;         ///< "logprob": the number that a candidate has.
    QString unit;          ///< "nats", of drift and margin.
    QString driftTitle;    ///< "Drift"
    QString drift;         ///< "drift"

    // Columns of the Near-ties and Cells tables.
    QString contextColumn;
    QString driftColumn;
    QString maxDriftColumn;
    QString maxDriftTip;
    QString meanDriftColumn;
    QString positionsColumn;
    QString positionsTip;

    // Plots.
    QString largestDriftAxis;
    QString driftSeries;
    QString driftPlotTip;
    QString driftPlotCaption;
    QString driftPlotNote;

    QString signedDriftLabel; ///< In the inspector.
    QString nearTiesHint;
};

const Terms& termsOf(AnswerKind kind);

} // namespace neartie::ui
