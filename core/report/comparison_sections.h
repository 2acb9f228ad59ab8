#pragma once

#include "report/document.h"
#include "wording/wording.h"

namespace neartie {

/// The sweep, each arm against the control, the states by prompt and start, and the timings, where the study has them.
std::vector<Section> comparisonSections(const Recording& recording, const Findings& findings, const FindingsText& text);

} // namespace neartie
