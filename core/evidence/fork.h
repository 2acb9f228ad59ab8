#pragma once

#include "evidence/comparison.h"

#include <optional>
#include <string>

namespace neartie {

enum class ForkKind { NearTie, Suspicious, Sampled, Unknown };
std::string_view nameOf(ForkKind kind);

/// Why a fork was given its kind.
enum class ForkReason {
    NoTopK,
    NotLikeliest, ///< An answer passed over its likeliest token.
    ConfidentTokenReplaced,
    ExactTie,
    WithinGridStep,
    WithinDrift,
    SomewhatBeyondDrift,
    FarBeyondDrift,
    OutsideTopK,
    NoDrift,
    Sampled,
    Drafted,         ///< Speculation gave one of the two tokens, and the server gave no logprobs for it.
    OtherConditions, ///< The two replies did not come from the same request, server and cache state.
};

/// What a fork is set against, besides the two answers.
struct ForkContext {
    bool sampled = false;               ///< The temperature was above 0.
    std::optional<double> controlDrift; ///< The largest drift that the control showed.
};

struct ForkJudgement {
    ForkKind kind = ForkKind::Unknown;
    ForkReason reason = ForkReason::NoTopK;
    std::size_t position = 0;
    /// Each answer's own token minus the other's token, as that answer rates them.
    std::optional<double> marginA, marginB;
    /// The other's token is outside the top-k, so the margin is at least this.
    bool marginAIsBound = false, marginBIsBound = false;
    std::size_t topK = 0;              ///< How many tokens A lists at the fork.
    std::optional<double> driftBefore; ///< The largest, over the top-k, before the fork.
    double referenceDrift = 0; ///< What the margins were set against: that, or the control's drift if it is larger.
};

/// The largest drift of any top-k token before position `end`. A confident token's own logprob barely moves, so this
/// is the better measure of how far rounding moves a margin.
std::optional<double> topDriftBefore(const Payload& a, const Payload& b, std::size_t end);

/// Empty if the two answers have no fork.
std::optional<ForkJudgement> judgeFork(const Payload& a, const Payload& b, const ForkContext& context);

/// The step of the grid that the gaps between top-k logprobs lie on, as they do with bf16 or f16 logits.
std::optional<double> gridStep(const Payload& payload);

} // namespace neartie
