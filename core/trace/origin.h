#pragma once

#include "trace/trace_findings.h"
#include "trace/traced_pair.h"

namespace neartie {

struct OriginPlace {
    std::size_t position = 0;
    CommonNode node{};
    /// The lowest position at which anything differs. That may be in a later node of the same step.
    std::size_t lowestDiffering = 0;
};

/// The first output, in the order in which B was computed, that differs from A's. Whatever it was computed from came
/// before it, and so is equal.
std::optional<OriginPlace> findOrigin(const TracedPair& pair);

/// All that the hashes tell of it.
Origin describeOrigin(const TracedPair& pair, const OriginPlace& firstDiffering);

/// False where they cannot be compared: a backend may rearrange weights, and that changes their hash too.
bool readOtherWeights(const TraceNode& a, const TraceNode& b);

} // namespace neartie
