#pragma once

#include "report/document.h"

namespace neartie {

/// For each arm: the causes, what was ruled out, what stays open, and what was not tested.
Section ruledOutSection(const Findings& findings);
/// What this evidence cannot show.
Section limitsSection(const Recording& recording, const Findings& findings);

} // namespace neartie
