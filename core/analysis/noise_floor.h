#pragma once

#include "analysis/judgement.h"

namespace neartie {

/// Where solo answers vary, every probe differs. A factor then stays a cause only if its answers lie further from the
/// solo answers than those do from each other, by a permutation test with Holm's correction.
void testAgainstNoiseFloor(const ArmEvidence& evidence, Judgements& judgements);

} // namespace neartie
