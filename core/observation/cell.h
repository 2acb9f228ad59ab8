#pragma once

#include "observation/arm_evidence.h"

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// `count` out of `of`.
struct Share {
    std::size_t count = 0;
    std::size_t of = 0;

    void add(bool holds) {
        count += holds ? 1 : 0;
        ++of;
    }
    std::optional<double> value() const {
        return of == 0 ? std::nullopt : std::optional(static_cast<double>(count) / static_cast<double>(of));
    }
};

/// The answers of one arm to one prompt, under one probe at one width. It pools starts.
struct Cell {
    std::string probe;
    PromptId prompt{};
    int width = 1;
    std::optional<int> widthReached;
    AnswerIds answers; ///< Includes the failed ones.
    std::size_t rounds = 0;
    std::size_t failed = 0;

    // The answers among themselves.
    std::size_t states = 0; ///< A lower bound on how many the server can give.
    std::size_t texts = 0;
    Share commonestText;
    Share roundsAgreeing; ///< Rounds whose copies are all in one state.
    Share sameByCopy;     ///< Copies in the state of the same copy of the last round.
    Share sameAsMultiset; ///< Rounds with the same states as the last round, in any order.

    // The answers against their baselines.
    std::vector<Pair> compared;  ///< Each answer that has a baseline, with it. That may be the answer itself.
    std::vector<Pair> differing; ///< Those that differ. A cut answer counts as far as it goes.
    Share identicalToSolo;
    Share textChanged;
    AnswerChange largestChange = AnswerChange::None;
    Share tokensKept; ///< The baseline's tokens that come before a fork.
    std::size_t positionsCompared = 0;
    std::optional<double> meanDrift, maxDrift, minCosine;
    std::optional<std::size_t> firstBit, firstFork, firstChar;
    std::optional<Pair> clearestPair;
};

using Cells = std::vector<Cell>;

/// Gives the answer that another is compared with.
using Baseline = std::function<std::optional<AnswerId>(AnswerId)>;

/// A cell for each prompt and width. The default baseline is the solo answer. Where there is none, the first whole
/// answer to the same request in the same start takes its place.
Cells cellsOf(const ArmEvidence& evidence, std::string_view probe, const AnswerIds& ids, const Baseline& baseline = {});

/// For each answer, the first whole one of `candidates` that is to the same request in the same start.
Baseline firstAmong(const ArmEvidence& evidence, const AnswerIds& candidates);

/// The same, but the first that is in the commonest state.
Baseline commonestAmong(const ArmEvidence& evidence, const AnswerIds& candidates);

std::vector<Pair> differingIn(const Cells& cells);

/// The totals of some cells.
struct Tally {
    std::size_t answers = 0; ///< Includes the failed ones.
    std::size_t failed = 0;
    std::size_t rounds = 0;
    std::size_t differing = 0;
    std::size_t textChanged = 0;
    AnswerChange largestChange = AnswerChange::None;
    std::size_t positionsCompared = 0;
    double maxDrift = 0;
    std::optional<double> minCosine;
    std::optional<std::size_t> firstBit, firstFork, firstChar;
};

Tally tallyOf(const Cells& cells);

} // namespace neartie
