#pragma once

#include "wording/wording.h"

namespace neartie {

/// The best cure that was seen to work and what it gives up, or else why there is none.
std::string describeCure(const Recording& recording, const Findings& findings);
/// How far a confirmed cure was tried, or why a trial may have given no result. May be empty.
std::string describeEvidence(const Findings& findings, const FindingsText& text, const Trial& trial);
/// "partial cure, confirmed"
std::string outcomeOf(const Trial& trial);

} // namespace neartie
