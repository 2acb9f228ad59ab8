#pragma once

#include "base/clock.h"

#include <string>
#include <vector>

namespace neartie {

/// Runs a program under a guardian and waits for it. Throws Error, with its last words, unless it exits with 0 in time.
void runToEnd(const std::vector<std::string>& command, Seconds limit);

} // namespace neartie
