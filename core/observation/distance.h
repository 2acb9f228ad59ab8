#pragma once

#include "evidence/comparison.h"

#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

namespace neartie {

/// Compares payloads, and each pair only once: most answers share theirs with others.
class Comparer {
public:
    const Comparison& operator()(const Payload& a, const Payload& b, CompareOptions options = {});

private:
    std::map<std::tuple<const Payload*, const Payload*, Scope, bool>, Comparison> m_known;
};

/// How far apart two answers are, from the finest measure to the coarsest.
enum class Distance {
    Drift, ///< Mean absolute drift, in nats.
    Fork,  ///< The share of tokens from the fork on.
    Text,  ///< The share of characters from the first differing one on.
    State, ///< 1 if they differ at all.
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
