#pragma once

#include "observation/arm_evidence.h"

#include <span>

namespace neartie {

/// A step for each value of the study's sweep and each arm that it was applied to.
std::vector<SweepStep> sweepStepsOf(std::span<const ArmEvidence> arms, const Findings& findings);
/// "Along ub, the bits change at 32 and 64."
std::string describeSweep(const Study& study, const std::vector<SweepStep>& steps);

} // namespace neartie
