#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace neartie {

/// How far two sets of logprobs for the same tokens lie apart: a sampler's, and those of a trainer or a prefill that
/// scored its tokens again. Below, d is the second less the first.
struct LogprobMismatch {
    /// Sums over some tokens.
    struct Sums {
        std::size_t tokens = 0, differing = 0;
        double absolute = 0, largest = 0; ///< Of |d|.

        double mean() const { return tokens == 0 ? 0 : absolute / static_cast<double>(tokens); }
    };

    struct Token {
        std::size_t position = 0;
        double sampled = 0, scored = 0;
    };

    /// A token that either side gives no finite number for is counted apart.
    void addSequence(std::span<const Token> tokens);

    /// Whether one side has only the 0 that stands in for a logprob that was not computed.
    bool oneSideIsZero() const { return sampledOnlyZeros || scoredOnlyZeros; }
    bool showsDifference() const { return all.differing > 0 && !oneSideIsZero(); }
    /// Whether no token differs, and every token has its numbers.
    bool showsAgreement() const { return all.differing == 0 && unusable == 0 && !oneSideIsZero(); }
    double meanRatio() const { return perToken(sumOfRatios); }
    double k3() const { return perToken(sumOfK3); }
    double meanProbabilityDifference() const { return perToken(sumOfProbabilityDifferences); }
    /// A sequence in which no token counts has a mean of 0.
    double meanOfSequenceMeans() const;

    Sums all;
    std::vector<Sums> bySequence, byPosition;
    std::size_t unusable = 0;
    bool sampledOnlyZeros = true, scoredOnlyZeros = true;
    std::size_t worstSequence = 0, worstPosition = 0; ///< Where |d| is largest.
    double sumOfRatios = 0;                           ///< exp(|d|)
    double sumOfK3 = 0;                               ///< exp(d) - 1 - d, which estimates the KL divergence.
    double sumOfProbabilityDifferences = 0;

private:
    double perToken(double sum) const { return all.tokens == 0 ? 0 : sum / static_cast<double>(all.tokens); }
};

} // namespace neartie
