#pragma once

// What the rounds of the bench showed. They are exploration, so there is no verdict here.

#include "analysis/findings.h"

#include <set>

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
    /// Why it would show nothing if every copy matched.
    enum class Doubt {
        Replayed, ///< A gateway gave stored replies.
        NeighbourFailed,
        TookTurns,
        OverlapNotShown,
        CacheHitNotShown,
        SoloMayHaveShared, ///< It followed a request that was given up, which the server may have gone on with.
    };

    int number = 0; ///< From 0.
    BenchSettings settings;
    AnswerIds copies;
    std::size_t asked = 0;        ///< The copies that were to be sent.
    Share differing, textChanged; ///< Of the copies that are whole or differ already.
    std::size_t failed = 0;       ///< The solo answer counts too.
    bool isWhole = false;         ///< The solo answer and every copy came to their end.
    std::set<Doubt> doubts;
    Grade evidence = Grade::Bits; ///< That of the weakest comparison.
    bool lacksLogprobs = false;   ///< Some tokens had them, and others not.
    /// The clearest, or the solo answer twice until a copy comes.
    std::optional<Pair> pair;
};

struct TriesFindings {
    std::vector<Try> tries;
    /// Only its answers, and its arms' names and cells, are set.
    Findings findings;
};

/// The recording is the bench's own.
TriesFindings analyseTries(const Recording& recording);

/// Inconclusive if the try shows nothing either way. It never counts towards the verdict of a recording.
Verdict looksLike(const Try& tried);

/// This try together with the others that had its settings, but for those that show nothing. It has the pair of the
/// one that changed most.
Try pooledWithItsLike(const TriesFindings& found, const Try& own);

} // namespace neartie
