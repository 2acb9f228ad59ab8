#pragma once

#include "base/files.h"

#include <string>
#include <vector>

namespace neartie {

/// Checks a bundle's hashes, derives every answer from its raw reply again, and recomputes the findings. Gives
/// sentences on what was checked. The first thing that does not hold is an Error.
std::vector<std::string> verifyBundle(const Path& zip);

} // namespace neartie
