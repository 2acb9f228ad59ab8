// Does a difference between arms matter? How far an arm's distributions and scores lie from the control's, beside how
// far the control lies from itself.
#pragma once

#include "observation/cell.h"
#include "stats/statistics.h"

#include <optional>
#include <vector>

namespace neartie {

struct Estimate {
    double value = 0;
    std::optional<Interval> interval; ///< From resampling prompts.
};

/// One prompt's part in a Shift.
struct PromptShift {
    Pair worst; ///< At the position with the largest KL.
    double meanKl = 0;
};

/// How far some answers lie from their references, over the positions at which their contexts are equal.
struct Shift {
    Share top1;                    ///< The positions with the same likeliest token.
    std::size_t changedAtTies = 0; ///< Of the other positions, those at which one side has an exact tie.
    bool identical = true;         ///< Every list has the same bits on both sides.
    Estimate top1Agreement;
    Estimate kl;         ///< The mean of the lower bounds; see Divergence.
    double klAtMost = 0; ///< The mean of the upper bounds.
    std::optional<Estimate> nllChange;
    double klAt99 = 0, largestKl = 0;
    double massCovered = 0;           ///< The mean, over positions.
    bool sameTokensThroughout = true; ///< No pair forked, as forced ones cannot.
    std::vector<PromptShift> prompts;
    Pair worst;
};

/// Of the prompts that expect an answer. An answer that failed, was cut or is empty is a wrong one.
struct Accuracy {
    Share ofControl, ofArm;
    std::size_t rightToWrong = 0, wrongToRight = 0;
    double p = 1; ///< McNemar's exact test.
    Estimate change;
    /// The prompts on which the control's own answers are sometimes right and sometimes wrong.
    Share flipsAcrossStarts, flipsUnderLoad;
    std::optional<double> changeOfControl; ///< From its first start to its last.
};

struct Quality {
    enum class Tokens {
        OfControl, ///< The control's solo answers were forced.
        OfText,    ///< The study's text was forced.
        OwnAnswers,
    };

    Tokens tokens = Tokens::OwnAnswers;
    std::optional<Shift> shift; ///< Empty without logprobs.
    std::optional<Shift> controlAcrossStarts, controlUnderLoad;
    std::optional<Accuracy> accuracy;
};

/// Empty if neither logprobs nor expected answers can be compared.
std::optional<Quality> qualityOf(const ArmEvidence& control, const ArmEvidence& arm);

} // namespace neartie
