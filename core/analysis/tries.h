#pragma once

// What the rounds of the bench showed. They are exploration, so there is no verdict here.

#include "analysis/findings.h"

namespace neartie {

/// What the user can set for one try.
struct BenchSettings {
    Prompt prompt;
    int width = 4;
    bool cached = false;
    bool besideNeighbour = false;
    bool invariant = false;
    std::string flags;

    bool operator==(const BenchSettings&) const = default;
    std::vector<std::string> switches() const;
    /// Sets `invariant` and `flags`.
    void takeSwitches(std::vector<std::string> switches);
};

/// One round of copies, set against the answer that the same start gave alone.
struct Try {
    int number = 0; ///< From 0.
    BenchSettings settings;
    AnswerIds copies;
    Share differing, textChanged; ///< Of the copies that are whole or differ already.
    std::size_t failed = 0;       ///< The solo answer counts too.
    bool isWhole = false;         ///< The solo answer and every copy came to their end.
    bool tookTurns = false;       ///< Several requests were sent, and no two overlapped.
    bool missedCache = false;     ///< The cache was to be used, and the server says that it was not.
    std::optional<Pair> pair;     ///< The clearest, or the solo answer twice until a copy comes.
};

struct TriesFindings {
    std::vector<Try> tries;
    /// Only its answers, and its arms' names and cells, are set.
    Findings findings;
};

/// The recording is the bench's own.
TriesFindings analyseTries(const Recording& recording);

} // namespace neartie
