#pragma once

#include "analysis/findings.h"

#include <span>

namespace neartie {

/// Each arm that is to be compared, against the first: by bits if both repeat, and else by permuting whole starts.
std::vector<ArmComparison> compareArms(std::span<const ArmEvidence> arms);

/// The fewest starts per arm that can reach significance, when so many comparisons share it.
int startsNeededFor(std::size_t comparisons);

} // namespace neartie
