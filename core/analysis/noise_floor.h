#pragma once

#include "analysis/attribution.h"

#include <span>
#include <string>

namespace neartie {

/// Where solo answers vary, every probe differs. This gives each of `factors` that does a p for whether its answers lie
/// further from the solo answers than those do from each other, by a permutation test with Holm's correction.
void testAgainstNoiseFloor(const ArmEvidence& evidence, std::span<const std::string> factors, ArmObservations& seen);

} // namespace neartie
