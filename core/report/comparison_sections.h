#pragma once

#include "report/document.h"
#include "wording/wording.h"

namespace neartie {

/// The sweep, the states by prompt and start, and the timings, where the study has them.
std::vector<Section> comparisonSections(const Recording& recording, const Findings& findings, const FindingsText& text);

/// "42 (40 to 45)": the median and the quartiles.
std::string spreadText(const std::optional<Spread>& spread);

} // namespace neartie
