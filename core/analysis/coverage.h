#pragma once

#include "analysis/findings.h"

namespace neartie {

/// How far the arm's whole, compared answers went.
Coverage coverageOf(const ArmEvidence& evidence);

} // namespace neartie
