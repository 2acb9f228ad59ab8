#pragma once

#include "analysis/findings.h"

#include <span>

namespace neartie {

/// A step for each value of the study's sweep and each arm that it was applied to.
std::vector<SweepStep> sweepStepsOf(std::span<const ArmEvidence> arms, const Findings& findings);

} // namespace neartie
