#pragma once

#include "base/json.h"
#include "report/document.h"

// Saved runs row by row, and two sets of logprobs for the same tokens.

namespace neartie {

std::vector<Section> sectionsOfSavedRuns(const Recording& recording, const Findings& findings);
/// The keys `states`, `rows` and `mismatch`.
Json savedRunsToJson(const Recording& recording, const Findings& findings);
Json mismatchToJson(const LogprobMismatch& mismatch);

} // namespace neartie
