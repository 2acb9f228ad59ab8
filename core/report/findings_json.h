#pragma once

#include "analysis/findings.h"
#include "base/json.h"
#include "wording/wording.h"

namespace neartie {

/// What `--json` prints and a bundle holds. Keys may be added, and never removed or changed.
Json findingsToJson(const Recording& recording, const Findings& findings, const FindingsText& text);
/// The same JSON without what `wording` wrote, and without the version of the analysis: only what was computed.
Json withoutSentences(Json findings);

/// The path of the first value in `stated` that `computed` does not have. Keys that only `computed` has are no fault,
/// since later releases add keys. Computed doubles may differ in their last digits from one machine to the next.
std::optional<std::string> firstMismatch(const Json& stated, const Json& computed, const std::string& path = {});

} // namespace neartie
