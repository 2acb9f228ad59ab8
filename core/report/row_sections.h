// Saved runs row by row, and two sets of logprobs for the same tokens.
#pragma once

#include "base/json.h"
#include "report/document.h"

namespace neartie {

/// The rows that are not identical, of every run after the first. `pairs` gets the pair of each.
Section rowsSection(const Recording& recording, const Findings& findings, std::vector<Pair>* pairs = nullptr);
Json rowsToJson(const Recording& recording, const Findings& findings, const ArmComparison& comparison);

/// Every framework's metric.
Section mismatchSection(const LogprobMismatch& mismatch);
Json mismatchToJson(const LogprobMismatch& mismatch);

} // namespace neartie
