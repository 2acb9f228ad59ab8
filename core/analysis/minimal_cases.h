#pragma once

#include "analysis/findings.h"

namespace neartie {

/// A case for each of the control's causes that has fresh attempts at a shrunken shape.
std::vector<MinimalCase> minimalCasesOf(const Recording& recording, const ArmFindings& control);

} // namespace neartie
