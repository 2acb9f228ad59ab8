#pragma once

#include "analysis/findings.h"

namespace neartie {

/// Counts the rows of one saved run against the first. `pairs` has a pair for each row.
RowCounts countRows(const Recording& recording, const Findings& findings, const std::vector<Pair>& pairs);

} // namespace neartie
