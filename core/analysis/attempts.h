// An investigation counts in attempts. Each is one chance that a factor had to change an answer.
#pragma once

#include "analysis/attribution.h"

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
    std::string purpose; ///< See names.h. Empty outside an investigation's own blocks.
    Shape shape;
    StartId start{};
    std::vector<Pair> differing;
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

/// Whether a factor can act only once in a start, so that trying it again takes another start.
bool actsOncePerStart(std::string_view factor);

/// The probe whose rounds show this factor. No round controls the clock or the backend: solo answers show them.
std::string_view probeThatShows(std::string_view factor);

/// A block, by its start and its name.
using BlockId = std::pair<StartId, std::string_view>;

/// The blocks that may not have been sent to their end, because their start was cut short.
std::set<BlockId> interruptedBlocksOf(const Recording& recording);

/// The attempts of each probe, in order.
std::map<std::string, Attempts, std::less<>> attemptsOf(const ArmEvidence& evidence, const ArmObservations& seen);

/// Those of this shape, and of this purpose unless it is empty. An attempt that is neither sound nor differs is left
/// out. The width is ignored for a probe that sends its requests alone.
Attempts attemptsAt(const Attempts& all, Shape shape, std::string_view purpose = {});

Share shareThatDiffers(const Attempts& attempts);

} // namespace neartie
