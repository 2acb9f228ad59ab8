#pragma once

#include "base/json.h"
#include "wording/wording.h"

namespace neartie {

/// The keys that an investigation adds to the findings: `minimal`, `cases`, `text_changes`, `cure` and `trials`.
Json investigationToJson(const Recording& recording, const Investigation& found);

} // namespace neartie
