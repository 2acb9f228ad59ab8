#pragma once

#include "analysis/findings.h"

namespace neartie {

/// What an arm's switches cost.
ArmTimings timingsOf(const ArmEvidence& evidence);

} // namespace neartie
