#pragma once

#include "analysis/findings.h"
#include "base/json.h"

namespace neartie {

/// What `--json` prints and a bundle holds. Keys may be added, and never removed or changed.
Json findingsToJson(const Recording& recording, const Findings& findings);
/// The keys that describe two answers.
Json pairToJson(const Payload& a, const Payload& b, const PairFindings& pair);

} // namespace neartie
