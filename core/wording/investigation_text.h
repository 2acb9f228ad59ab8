#pragma once

#include "wording/wording.h"

namespace neartie {

/// "Width 2, a prompt of 31 tokens and answers of 8 tokens, for batch width."
std::string describeCase(const Study& study, const MinimalCase& found);
/// "from width 9", "from 513 prompt tokens (not at 498)". Empty if the case has no threshold.
std::vector<std::string> thresholdsOf(const MinimalCase& found);
/// What an investigation could not try. May be empty.
std::string describeLimits(const Study& study, const Findings& findings);

} // namespace neartie
