#pragma once

#include "observation/arm_evidence.h"

namespace neartie {

/// What an arm's switches cost.
ArmTimings timingsOf(const ArmEvidence& evidence);

} // namespace neartie
