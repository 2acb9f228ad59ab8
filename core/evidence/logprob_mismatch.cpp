#include "evidence/logprob_mismatch.h"

#include <algorithm>
#include <cmath>

namespace neartie {

void LogprobMismatch::addSequence(std::span<const Token> tokens) {
    Sums& sequence = bySequence.emplace_back();
    for (const auto& [position, sampled, scored] : tokens) {
        const double difference = scored - sampled;
        if (!std::isfinite(difference)) {
            ++unusable;
            continue;
        }
        sampledOnlyZeros = sampledOnlyZeros && sampled == 0;
        scoredOnlyZeros = scoredOnlyZeros && scored == 0;
        const double size = std::abs(difference);
        if (size > all.largest) {
            worstSequence = bySequence.size() - 1;
            worstPosition = position;
        }
        byPosition.resize(std::max(byPosition.size(), position + 1));
        for (Sums* sums : {&all, &sequence, &byPosition[position]})
            *sums = {sums->tokens + 1, sums->differing + (size > 0 ? 1 : 0), sums->absolute + size,
                     std::max(sums->largest, size)};
        sumOfRatios += std::exp(size);
        sumOfK3 += std::expm1(difference) - difference;
        sumOfProbabilityDifferences += std::abs(std::exp(scored) - std::exp(sampled));
    }
}

double LogprobMismatch::meanOfSequenceMeans() const {
    double sum = 0;
    for (const Sums& sequence : bySequence)
        sum += sequence.mean();
    return bySequence.empty() ? 0 : sum / static_cast<double>(bySequence.size());
}

} // namespace neartie
