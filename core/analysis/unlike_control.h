#pragma once

#include "analysis/findings.h"

namespace neartie {

/// Solo answers that agree do not make two arms match. This takes the verdict back where the arm varies or fails under
/// a probe and the control does not, and where it was measured on less than the control was.
void compareBeyondSolos(const Recording& recording, const ArmFindings& control, const ArmFindings& arm,
                        ArmComparison& result);

} // namespace neartie
