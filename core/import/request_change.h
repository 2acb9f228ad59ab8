#pragma once

#include "base/json.h"
#include "model/saved_runs.h"

namespace neartie {

/// The first place at which two bodies differ, in the order in which a chat template prints their parts: that is where
/// their shared prefix ends. Empty if they ask the same. Fields that only say who is asking do not count.
std::optional<RequestChange> firstChangeBetween(const Json& before, const Json& after);

} // namespace neartie
