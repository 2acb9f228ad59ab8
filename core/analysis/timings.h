#pragma once

#include "analysis/findings.h"

namespace neartie {

/// What an arm's switches cost.
ArmTimings timingsOf(const ArmEvidence& evidence);

/// The speed of an arm's solo rounds and its rounds of copies at once, with all of a round's tokens together.
std::map<Shape, Spread> tokensPerSecondByShape(const Recording& recording, ArmId arm);

} // namespace neartie
