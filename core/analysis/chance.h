#pragma once

#include "analysis/attribution.h"

#include <span>
#include <string>
#include <vector>

namespace neartie {

/// Even if every solo answer agrees, a rare fault may strike any request, and most of all those of the probe that sends
/// most. This gives the clue MayBeChance to each of `factors` whose answers do not differ clearly more often than
/// other answers do, by Fisher's exact test with Holm's correction.
void testAgainstChance(const ArmEvidence& evidence, std::span<const std::string> factors, ArmObservations& seen);

/// The p for whether the text of these answers changes more often than that of solo answers.
double pOfTextChanges(const ArmEvidence& evidence, const std::vector<Pair>& pairs);

} // namespace neartie
