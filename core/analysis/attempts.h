// Cases and cures are counted in attempts. Each is one chance that a factor had to change an answer.
#pragma once

#include "analysis/attribution.h"
#include "probes/probe.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace neartie {

/// A prompt, with its own length of answer, at a width.
struct Shape {
    PromptId prompt{};
    int width = 1;

    auto operator<=>(const Shape&) const = default;
};

/// The rounds of one block of a probe, at one width. For `repeat` it is one solo answer. For a factor that acts once in
/// a start, it is that start.
struct Attempt {
    Purpose purpose = Purpose::None;
    Shape shape;
    StartId start{};
    std::vector<Pair> differing;
    bool promptItselfDiffers = false; ///< And not only a longer request that the probe made from it.
    Share textChanged;
    /// It ran to its end, and nothing in it failed. Only then does it show that there was no difference.
    bool sound = true;
    Grade evidence = Grade::Bits; ///< The weakest of its comparisons.
    std::optional<int> widthReached;
    std::optional<std::int64_t> promptTokens; ///< Of the solo answer.
    /// The earliest position at which an answer differs, if the evidence has positions.
    std::optional<std::size_t> firstPosition;

    bool differs() const { return !differing.empty(); }
};

using Attempts = std::vector<Attempt>;

/// A block, by its start and its name.
using BlockId = std::pair<StartId, std::string_view>;

/// The blocks that a resumed run sends again: those that may not have been sent to their end, and those whose failures
/// may be owed to the death of their server.
std::set<BlockId> interruptedBlocksOf(const Recording& recording);

/// The attempts of each probe, in order.
std::map<std::string, Attempts, std::less<>> attemptsOf(const ArmEvidence& evidence, const ArmObservations& seen);

/// Those of this shape, and of this purpose unless that is None. An attempt that is neither sound nor differs is left
/// out. The width is ignored for a probe that sends its requests alone.
Attempts attemptsAt(const Attempts& all, Shape shape, Purpose purpose = Purpose::None);

Share shareThatDiffers(const Attempts& attempts);

} // namespace neartie
