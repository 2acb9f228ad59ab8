#pragma once

// Sentences about the tries at the bench.

#include "analysis/tries.h"

namespace neartie {

/// "width 4, from the cache, invariant kernels"
std::string describe(const BenchSettings& settings);
/// "3 of 4 forked", "2 of 4 drifted", "the same", or why it shows nothing, such as "took turns".
std::string briefOutcomeOf(const Try& tried);
/// A sentence or two. What went wrong, or was not shown to hold, comes first.
std::string outcomeOf(const Try& tried);

} // namespace neartie
