#pragma once

#include "analysis/findings.h"

#include <string>
#include <vector>

namespace neartie {

/// How to name a probe's answers at the beginning of a sentence: "Plain requests".
std::string answersOfProbe(const std::string& probe);

/// Why a probe cannot measure, and how to make it possible.
std::string describe(Obstacle obstacle);

/// A clause on what the witness could not show. Empty if it showed everything.
std::string describe(const Condition& condition);

/// A clause: "the text changed in 3 of 32 answers, first at token 33; drift up to 0.22 over 900 positions".
std::string describeDifference(const Tally& tally, AnswerKind kind);

/// A probe's summary, sentence by sentence. The first is the one that matters most.
std::vector<std::string> sentencesOf(const Recording& recording, const ArmFindings& arm, const ProbeFindings& probe);

} // namespace neartie
