#pragma once

#include "wording/wording.h"

namespace neartie {

/// The findings must be those of an investigation, and `arms` the text of their arms.
InvestigationText textOfInvestigation(const Recording& recording, const Findings& findings,
                                      const std::vector<ArmText>& arms);

/// "from width 9", "from 513 prompt tokens (not at 498)". Empty if the case has no threshold.
std::vector<std::string> thresholdsOf(const MinimalCase& found);

/// "0.62 times the control's at width 4", without its unit if it is `brief`. Empty if it was not measured.
std::string speedOf(const Trial& trial, bool brief = false);

} // namespace neartie
