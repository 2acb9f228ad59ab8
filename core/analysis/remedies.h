// The switches that an engine has against the factors that were found.
#pragma once

#include "analysis/findings.h"

#include <string>
#include <vector>

namespace neartie {

/// The words of the first remedy for a cause, or else for a suspect, that no arm of the study has already.
std::vector<std::string> nextRemedy(const Study& study, const Arm& arm, const ArmFindings& findings);

/// The switches of each remedy against this factor that the arm does not have already.
std::vector<std::vector<std::string>> remediesAgainst(std::string_view factor, const Arm& arm,
                                                      const ArmFindings& findings, int width);

/// The control's causes under which this arm showed no difference, at the same prompts and widths, and on
/// evidence that is as good.
std::vector<std::string> causesGoneIn(const ArmFindings& arm, const Findings& findings);

/// The arm that the next remedy is best added to: of those that still differ, the one that is rid of most causes.
ArmId armToBuildOn(const Findings& findings);

} // namespace neartie
