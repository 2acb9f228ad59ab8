#pragma once

#include "analysis/findings.h"

#include <string>
#include <vector>

namespace neartie {

/// Why a probe cannot measure, and how to make it possible.
std::string describe(Obstacle obstacle);

/// A clause on what the witness could not show. Empty if it showed everything.
std::string describe(const Condition& condition);

/// The one rate of a probe that saw a difference, as a clause: "the text changed in 3 of 32 answers". Where an
/// investigation sent fresh rounds to measure it, it is theirs, because the rounds of the search flatter it.
std::string describeRate(const Recording& recording, const Findings& findings, const ArmFindings& arm,
                         const ProbeFindings& probe);
/// A probe's summary, sentence by sentence. The first is the one that matters most.
std::vector<std::string> sentencesOf(const Recording& recording, const Findings& findings, const ArmFindings& arm,
                                     const ProbeFindings& probe);

} // namespace neartie
