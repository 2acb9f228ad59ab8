#pragma once

#include "analysis/findings.h"

namespace neartie {

/// Where answers are Choices, for each arm and probe: the items that moved, how far, and the choices that changed.
void sumUpDecisions(const Recording& recording, Findings& findings);

} // namespace neartie
