#pragma once

#include "base/json.h"
#include "report/document.h"

namespace neartie {

/// A row for each arm, and then the control against itself. It has no table if nothing was measured.
Section qualitySection(const Findings& findings);

Json qualityToJson(const Quality& quality, const std::string& summary);

} // namespace neartie
