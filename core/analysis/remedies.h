// The switches that an engine has against the factors that were found.
#pragma once

#include "analysis/findings.h"

#include <string>
#include <vector>

namespace neartie {

/// Such an arm was not tried as a cure.
bool servedOnlyAnAblation(const Recording& recording, ArmId arm);

/// The words of the first remedy against any of these factors that no arm of the study has already. `arm` is one of the
/// recording's.
std::vector<std::string> untriedRemedy(const Recording& recording, const Arm& arm,
                                       const std::vector<std::string>& factors);

/// The switches of each remedy against this factor that the control does not have already.
std::vector<std::vector<std::string>> remediesAgainst(std::string_view factor, const Recording& recording, int width);

} // namespace neartie
