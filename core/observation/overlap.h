#pragma once

#include "model/recording.h"

#include <optional>

namespace neartie {

/// The most answers of a round that were shown to be decoding together. 1 if they were shown to take turns, and empty
/// if neither their tokens' arrival nor the server's own timings can tell.
std::optional<int> widthReached(const Recording& recording, const Round& round);

} // namespace neartie
