#pragma once

#include "observation/comparer.h"
#include "search/investigate.h"

namespace neartie::ui {

/// What the window is asked to measure.
struct RunRequest {
    Study study;
    Path resume; ///< The recording to go on with. If it is empty, a new one is made.
    std::optional<InvestigationOptions> investigation;
    /// If set, this pair of the recording `resume` is traced, and nothing else is measured.
    std::optional<Pair> trace;
    std::optional<Seconds> budget; ///< Empty: an investigation's usual one, and for a plan none.
};

} // namespace neartie::ui
