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

/// Worst first. The verdict of a whole is the worst of its parts.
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
    OneInput,
    CannotPin,
    CannotForce,
    NoLogprobs,
    NothingToForce,
    NothingDrafted,
    Replayed, ///< A gateway gave stored replies.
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
    std::size_t trials = 0;            ///< The rounds that count towards ruling the factor out.
    std::optional<std::size_t> starts; ///< Set if the trials are starts, and not rounds.
    std::optional<Pair> clearestPair;
    Remarks details; ///< They belong to this probe's own result.

    bool differs() const { return verdict == Verdict::Differs; }
    /// With fewer than five tries, a fault that strikes every other time is missed in more than one run of twenty.
    bool rulesOutItsFactor() const {
        return verdict == Verdict::NoDifferenceSeen && condition.witness == Witness::Shown &&
               starts.value_or(trials) >= 5;
    }
};

/// A circumstance of a difference. The attribution table reads these to decide what else could explain it.
enum class Clue {
    // Of one answer that differs.
    ReusedOtherPrefix,  ///< It took another number of tokens from the cache than its baseline did.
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
    OnlySampledRequestVaries,
    OnlyAcrossStarts,
    ChangedOnlyOnce, ///< Of several restarts only one changed anything, or the prompt itself changed with them.
    Unconfirmed,     ///< The probe's own confirmation is missing, or went against it.
    NeutralSamplersVaryToo,
    StatesFollowResponders,
    OnlyPromptLengthDiffers, ///< Nothing else tells the responders apart.
    OnlySteadyStates,        ///< Nothing but a few steady states points to several backends.
    FewStartsOnEachNode,     ///< Nodes differ, but most had only one start.
    AnswerOfOtherRequest,
    AttachmentMayBeIgnored,
    /// The copies that differ are all in one state, and every round has some that are like the solo answer.
    OneOtherState,

    // Given by the analysis, from several observations.
    MayBeChance,
    ExplainedByOtherFactor, ///< The clock or several backends may account for every difference.

    Count, ///< The number of clues.
};

using Clues = std::set<Clue>;
/// The clues whose condition is true.
Clues cluesWhere(std::initializer_list<std::pair<Clue, bool>> conditions);

/// One stratum of a permutation test, such as a prompt's solo answers and its answers under the factor.
using Groups = std::vector<AnswerIds>;

/// Differences that a probe left out of its measurement, because they look like another factor's work. They count
/// after all if the probe of that factor saw nothing.
struct SetAside {
    std::string factor;
    Measurement measurement;
    Cells cells;
    Clues clues;
};

struct Observation : Measurement {
    Cells cells;
    /// For the test against chance: each answer that was under the factor, with its baseline.
    std::vector<Pair> underFactor;
    bool comparesOnlyText = false;
    /// Set by a probe whose factor no round controls, such as the clock: whether it may account for a difference.
    std::function<bool(const Pair&)> mayExplain;
    /// For the test against the noise floor. A group has one answer from each round. By default, each round of the
    /// cells is set against the solo answers.
    std::vector<Groups> strata;
    std::vector<Clues> differences; ///< One entry for each answer that differs.
    Clues clues;
    std::optional<SetAside> setAside;
    Remarks remarks; ///< They are about the arm as a whole.

    bool has(Clue clue) const { return clues.contains(clue); }
    bool some(Clue clue) const;
    /// False if no answer differs.
    bool every(Clue clue) const;
};

Observation notMeasured(Obstacle obstacle);

/// The observation that these cells give. `enoughAnswers` says that there are answers for all that was to be compared.
Observation observeCells(const ArmEvidence& evidence, Cells cells, Condition condition, bool enoughAnswers = true);

/// A stratum for each prompt and start: its solo answers from the same stretch of time, against one answer from each
/// round of `ids`.
std::vector<Groups> againstSolos(const ArmEvidence& evidence, const AnswerIds& ids);

} // namespace neartie
