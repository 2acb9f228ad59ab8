// What a probe reports about one arm. It says what was seen, and never which factor is to blame.
#pragma once

#include "observation/remark.h"
#include "observation/witnesses.h"

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// The first of these that any part has is the verdict of the whole.
enum class Verdict { Differs, Inconclusive, NoDifferenceSeen, NotMeasured };
std::string_view nameOf(Verdict verdict);

/// Why a probe measured nothing.
enum class Obstacle {
    NoAnswersYet,
    NoWideRound,
    NeedsText,
    NotLaunched,
    OneStart,
    OneQuestion,
    CannotPin,
    CannotForce,
    NoLogprobs,
    NothingToForce,
};

/// What a probe's answers came to against their baselines.
struct Measurement {
    Verdict verdict = Verdict::NotMeasured;
    std::optional<Obstacle> obstacle;
    Condition condition;
    Tally tally;
    Share failures; ///< Of the compared answers and the background requests that failed.
    std::optional<AnswerId> firstFailure;
    bool enoughAnswers = true;
    std::optional<std::size_t> starts; ///< Set if the trials are starts, and not rounds.
    std::optional<Pair> clearestPair;
    Remarks details; ///< They belong to this probe's own result.

    bool differs() const { return verdict == Verdict::Differs; }
    bool rulesOutItsFactor() const {
        return verdict == Verdict::NoDifferenceSeen && condition.witness == Witness::Shown;
    }
};

/// A circumstance of a difference. The attribution table reads these to decide what else could explain it.
enum class Sign {
    // Of one answer that differs.
    ReusedOtherPrefix,  ///< It took another part of its prompt from the cache than its baseline did.
    MayHaveReadCache,   ///< It was not a cold read.
    OnlyColdRead,       ///< It may be the one answer to its prompt that was computed without the cache.
    MayHaveSharedBatch, ///< It was meant to be alone, but an aborted request may still have been running.
    FollowedOwnPrompt,  ///< Every slot that it could take had last held the same prompt.
    WholeRoundDiffers,  ///< So does every other copy of its round.
    FirstOfStart,
    AfterOtherTraffic,
    FirstOfItsRequest, ///< That request had not been sent before.

    // Of the whole observation.
    CopiesAreUnsteady, ///< Identical copies at the same width have no one state to compare with.
    NothingWasReused,
    MarkerLeaked,
    ServerChanged, ///< Only starts differ that did not run the same server.
    OnlyUnseededRequestVaries,
    OnlyAcrossStarts,

    Count, ///< The number of signs.
};

using Signs = std::set<Sign>;
/// The signs whose condition is true.
Signs signsWhere(std::initializer_list<std::pair<Sign, bool>> conditions);

/// Answers that are exchangeable if a factor does nothing, in groups that the factor tells apart.
using Groups = std::vector<AnswerIds>;

/// Differences that a probe left out of its measurement, because they look like another factor's work. They count
/// after all if the probe of that factor saw nothing.
struct SetAside {
    std::string factor;
    Measurement measurement;
    Cells cells;
    Signs signs;
};

struct Observation : Measurement {
    Cells cells;
    /// For the test against the noise floor. A group has one answer from each round.
    std::vector<Groups> strata;
    std::vector<Signs> differences; ///< One entry for each answer that differs.
    Signs signs;
    std::optional<SetAside> setAside;
    Remarks remarks; ///< They are about the arm as a whole.

    bool has(Sign sign) const { return signs.contains(sign); }
    bool some(Sign sign) const;
    /// False if no answer differs.
    bool every(Sign sign) const;
};

Observation notMeasured(Obstacle obstacle);

/// The observation that these cells give. `enoughAnswers` says that there are answers for all that was to be compared.
Observation observeCells(const ArmEvidence& evidence, Cells cells, Condition condition, bool enoughAnswers = true);

/// A stratum for each prompt and start: its solo answers, against one answer from each round of `ids`.
std::vector<Groups> againstSolos(const ArmEvidence& evidence, const AnswerIds& ids);

} // namespace neartie
