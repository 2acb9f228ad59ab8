#pragma once

#include "analysis/findings.h"

namespace neartie {

/// Adds the remarks that no one probe can make, because they follow from the results of several.
void addRemarksAcrossProbes(const ArmEvidence& evidence, ArmFindings& arm);

} // namespace neartie
