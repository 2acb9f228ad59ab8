#pragma once

#include "evidence/comparison.h"

#include <span>
#include <string_view>
#include <vector>

namespace neartie {

/// How far apart two answers are, from the finest measure to the coarsest.
enum class Distance {
    ForcedDrift, ///< The same as Drift, over forced tokens, which cannot fork.
    Drift,       ///< Mean absolute drift, in nats.
    Fork,        ///< The share of tokens from the fork on.
    Text,        ///< The share of characters from the first differing one on.
    State,       ///< 1 if they differ at all.
};
std::string_view nameOf(Distance distance);

struct ComparedPair {
    const Payload* a;
    const Payload* b;
    const Comparison* comparison;
};

/// The finest distance that every pair has, and that is not blind to all their differences.
Distance finestDistance(std::span<const ComparedPair> pairs);
/// Drift stops at the fork, so it is blind to another text. True if the texts must be tested beside this distance.
bool hidesText(std::span<const ComparedPair> pairs, Distance distance);
double distanceOf(const ComparedPair& pair, Distance distance);

} // namespace neartie
