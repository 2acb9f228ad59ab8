#pragma once

#include "observation/cell.h"

namespace neartie {

struct ArmFindings;

/// What became of the user's own requests, sent as they are to the control.
struct AsSent {
    std::size_t requests = 0;         ///< Those that were sent, and compared with another answer.
    std::vector<std::string> leftOut; ///< The study's sentences on what could not be sent at all.
    std::size_t notCompared = 0;      ///< The other requests: the run ended first, or their answers failed.
    std::vector<std::string> failedCalls;
    /// The answers that are unlike their request's answer alone, by whether they shared their round with others.
    Share alone, together;
    AnswerChange largestChange = AnswerChange::None;
    std::vector<int> changedRequests; ///< By their numbers, in order.
    std::optional<int> width;         ///< The widest batch that each of the requests was seen in.

    /// Some text changed, so only answers with another text are counted.
    bool byText() const { return largestChange == AnswerChange::Result; }
    Share changed() const { return {alone.count + together.count, alone.of + together.of}; }
    bool isWhole() const { return leftOut.empty() && failedCalls.empty() && notCompared == 0; }
};

/// Empty if the study has no workload, or is of a kind that does not send one as it is.
std::optional<AsSent> asSentOf(const Recording& recording, const ArmFindings& control);

} // namespace neartie
