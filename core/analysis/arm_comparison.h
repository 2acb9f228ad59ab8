#pragma once

#include "analysis/arm_evidence.h"

#include <span>

namespace neartie {

/// Each arm that is to be compared, against the first.
std::vector<ArmComparison> compareArms(std::span<const ArmEvidence> arms);

} // namespace neartie
