#pragma once

#include "analysis/findings.h"

namespace neartie {

/// Fills in an arm's headline, detail and next step from its probes.
void describeArm(const Recording& recording, int index, ArmFindings& arm);
/// Fills in the run's, from its arms and comparisons.
void describeRun(const Recording& recording, Findings& findings);

} // namespace neartie
