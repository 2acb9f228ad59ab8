#pragma once

#include "wording/wording.h"

namespace neartie {

/// The findings must be those of an investigation, and `arms` the text of their arms.
InvestigationText textOfInvestigation(const Recording& recording, const Findings& findings,
                                      const std::vector<ArmText>& arms);

/// "from width 9", "from 513 prompt tokens (not at 498)". Empty if the case has no threshold.
std::vector<std::string> thresholdsOf(const MinimalCase& found);

} // namespace neartie
