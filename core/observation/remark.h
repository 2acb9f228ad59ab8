// Things worth saying that are not verdicts. Each holds only facts: `wording` has its sentence.
#pragma once

#include "evidence/logprob_mismatch.h"
#include "observation/cell.h"

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace neartie {

namespace remark {

/// Remarks that need no figures.
enum class Simple {
    RanWarm, ///< The engine has no cold read.
    OtherTrafficNotExcluded,
    BaselineIsCopies,
    BatchArithmetic,     ///< Copies within one request differ too.
    ArrivalOrderMatters, ///< Copies within one request agree, and separate requests do not.
    EveryQuestionIsInThePrompt,
    OnlyPastedRequestDiffers,
    PastedRequestIsUnseeded,
    OtherSeedGaveSameText,
    OtherSeedGaveOtherText,
    SeedIgnored,
    LikeliestTokenPassedOver,
    SeedHasNoEffect, ///< The user's own seeded request gets another text each time.
    SeedRepeatsAlone,
    FewerChoicesThanAsked,
    RepeatsOnlyWithTheSameLimit,
    TokensWereDrafted,
    NothingWasDrafted,
    TokensNotCounted,
    ContextTooSmall,
    LogprobsAreFilledIn,
};

/// How many copies differed, by how they were released.
struct Releases {
    Share atOnce, staggered;
};

/// How many requests for vectors differed, by how their inputs were arranged. The keys are steps.
struct Arrangements {
    std::map<std::string, Share> differing;
};

/// The prompt with the most texts under load.
struct Variety {
    PromptId prompt{};
    std::size_t texts = 0, states = 0;
    Share commonestText;
};

struct ForcedScores {
    std::optional<double> driftAlone; ///< The largest, against the solo answer whose tokens were forced.
    std::size_t positionsAlone = 0;
    Share flips;                     ///< Positions under load where another token became the likeliest.
    std::optional<double> nllChange; ///< Mean negative log-likelihood under load, minus that alone.
};

struct PrefillMismatch {
    LogprobMismatch figures;
};

/// An answer holds the marker that was sent in another request.
struct Leak {
    std::string marker;
};

/// A pasted request has these fields where Ollama ignores them.
struct MisplacedFields {
    std::vector<std::string> names;
};

struct ServerChanged {
    std::string fact;
};

struct CheckFailed {
    AnswerId answer{};
};

/// Without neutral samplers, the text is steadily another.
struct DefaultsChangeText {
    std::size_t firstChar = 0;
    std::string samplers; ///< As the server lists them, if it does.
};

/// Without neutral samplers, the text varies.
struct SamplerDraws {
    std::string samplers;
};

/// If neither is set, it takes both together.
struct FormChangesText {
    bool logprobs = false, streaming = false;
};

struct FollowsClock {
    std::size_t changes = 0;
    bool lasting = false;    ///< Several equal answers lie on both sides of a change.
    bool afterCalls = false; ///< The workload's calls were sent at the time of a change, so it need not be the clock's.
};

/// Two answers that differ, and whose replies say that they came from different backends.
struct OtherResponders {
    Pair pair;
};

/// Two solo answers that differ, from starts on different Slurm nodes.
struct OtherNodes {
    Pair pair;
};

struct FewSteadyStates {
    std::size_t states = 0;
};

/// A request with another image, or else another adapter, got the first request's answer.
struct SameAnswerToOtherRequest {
    bool image = false;
    bool certain = false;         ///< More than the texts could be compared.
    bool coldReadDiffers = false; ///< Read cold, that request gets an answer of its own.
};

struct Replayed {
    Share replies;
};

struct SuspiciousForks {
    Share forks;
};

struct FarMoreDrift {
    double ofArm = 0, ofControl = 0;
};

} // namespace remark

using Remark =
    std::variant<remark::Simple, remark::Releases, remark::Arrangements, remark::Variety, remark::ForcedScores,
                 remark::PrefillMismatch, remark::Leak, remark::MisplacedFields, remark::ServerChanged,
                 remark::CheckFailed, remark::DefaultsChangeText, remark::SamplerDraws, remark::FormChangesText,
                 remark::FollowsClock, remark::OtherResponders, remark::OtherNodes, remark::FewSteadyStates,
                 remark::SameAnswerToOtherRequest, remark::Replayed, remark::SuspiciousForks, remark::FarMoreDrift>;
using Remarks = std::vector<Remark>;

/// The first remark of a type, or null.
template <typename Type>
const Type* findRemark(const Remarks& remarks) {
    for (const Remark& each : remarks)
        if (const Type* found = std::get_if<Type>(&each))
            return found;
    return nullptr;
}

} // namespace neartie
