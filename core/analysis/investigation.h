// What an investigation adds to the findings: a changed text, the smallest cases, and what each switch cures.
#pragma once

#include "analysis/attempts.h"
#include "analysis/needs.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace neartie {

struct ArmFindings;

/// How often the text changes under a factor.
struct TextChanges {
    std::string factor;
    Shape shape;
    int maxTokens = 0;
    Share answers;
    /// The answers were sent after the prompt was chosen. If not, they are those of the search, and may flatter it.
    bool fresh = false;
};

/// A factor acts from one value on, and not at the value just below it that was tried.
struct Threshold {
    std::int64_t notAt = 0;
    std::int64_t from = 0;
};

/// The smallest case found for one cause.
struct MinimalCase {
    std::string cause;
    Shape shape;
    std::optional<std::int64_t> promptTokens;
    int maxTokens = 0;
    Share reproduced;            ///< Of fresh attempts.
    std::optional<Pair> example; ///< From one of those.
    std::optional<Threshold> width, prompt;
    std::optional<std::size_t> fromPosition; ///< No answer differed before it.
    std::optional<Needs> needs;
};

/// What a trial showed of one factor.
struct TrialResult {
    enum class Outcome {
        Unknown, ///< Not tried where the control differs, or something failed, or another factor hides it.
        Gone,
        Remains,
    };

    Outcome outcome = Outcome::Unknown;
    Share differing; ///< Of its attempts.
};

/// What one set of switches, or one of the study's arms, does to the control's causes.
struct Trial {
    ArmId arm{};
    std::map<std::string, TrialResult, std::less<>> byFactor;
    std::vector<std::string> cures;     ///< Those of the factors to cure that are gone.
    std::vector<std::string> remaining; ///< The rest of them, and any other factor that was seen to act.
    /// Inconclusive if nothing differs, but a factor to cure was not shown to be gone.
    Verdict verdict = Verdict::Inconclusive;
    bool serialises = false;               ///< Requests that shared steps in the control no longer do.
    bool keepsBatch = false;               ///< They were seen to share steps still.
    Witness keepsCache = Witness::Unknown; ///< Refuted if the control's prefix cache was hit, and this one never was.
    bool lessContext = false;              ///< A request has a smaller context than in the control.
    /// Enough fresh attempts, in fresh starts, showed each of `cures` to be gone.
    bool confirmed = false;
    std::size_t freshStarts = 0, freshAttempts = 0;
    std::optional<double> speed; ///< Tokens a second over the control's, if that is beyond their noise.
    int speedWidth = 1;

    bool curesAll() const { return !cures.empty() && remaining.empty(); }
};

struct Investigation {
    std::vector<std::string> toCure;
    std::optional<TextChanges> text;
    std::vector<MinimalCase> cases; ///< Those that reproduced come first.
    std::vector<Trial> trials;
    /// Places in `trials`. A confirmed trial is preferred to one that only looks better.
    std::optional<std::size_t> cure;
    /// If that one serialises: the best that does not.
    std::optional<std::size_t> cureThatKeepsBatch;
    std::size_t answersCompared = 0;
    bool paused = false; ///< The server was asked after an idle pause.

    /// Whether the cause has a case, and that never differed in its fresh attempts.
    bool failedToReproduce(std::string_view cause) const;
};

/// The control's causes or, if it has none, those of its suspects that were seen to differ.
std::vector<std::string> factorsToCure(const ArmFindings& control);
/// `arms` are the findings of the recording's arms, with their attempts.
Investigation investigationOf(const Recording& recording, const std::vector<ArmFindings>& arms);

} // namespace neartie
