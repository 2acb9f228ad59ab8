#pragma once

#include "search/isolate.h"

#include <string>

namespace neartie {

/// What the search came to, and what to do next.
std::string describe(const Isolation& isolation);

/// The headline of a trial's last run, and why it gave no verdict if it gave none.
std::string describe(const Trial& trial);

} // namespace neartie
