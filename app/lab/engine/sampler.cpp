#include "lab/engine/sampler.h"

#include "lab/engine/kernels.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace neartie::lab {
namespace {

constexpr std::size_t PenalisedTokens = 64;
/// llama-server divides the logit, which would never outweigh the 8 nats by which this model knows its stories. At this
/// strength the usual 1.1 changes an answer, as it does a real model's.
constexpr float PenaltyStrength = 100;
/// llama-server's is 0.1, which this model's runner-up reaches only at its few near-ties.
constexpr float XtcThreshold = 0.0002F;

/// An exact tie goes to the lower id.
Tokens likeliest(const Floats& logits, std::size_t count) {
    Tokens all(logits.size());
    std::iota(all.begin(), all.end(), 0);
    Tokens best(std::min(count, all.size()));
    std::partial_sort_copy(all.begin(), all.end(), best.begin(), best.end(), [&](Token left, Token right) {
        return logits[left] != logits[right] ? logits[left] > logits[right] : left < right;
    });
    return best;
}

/// XTC, "exclude top choices".
void excludeTopChoice(Floats& logits) {
    const std::vector<Scored> top = score(logits, 0, 2).top;
    if (std::exp(top[1].logprob) >= XtcThreshold)
        logits[top[0].token] = *std::ranges::min_element(logits);
}

} // namespace

Token sample(Floats logits, std::span<const Token> context, const Sampling& sampling, Random& random) {
    if (sampling.repeatPenalty != 1) {
        const auto recent = context.last(std::min(context.size(), PenalisedTokens));
        for (const Token token : std::set<Token>(recent.begin(), recent.end()))
            logits[token] -= PenaltyStrength * std::log(sampling.repeatPenalty);
    }
    if (sampling.xtcProbability > 0 && random.fraction() < sampling.xtcProbability)
        excludeTopChoice(logits);
    if (sampling.temperature <= 0)
        return likeliest(logits, 1).front();
    const Tokens candidates = likeliest(logits, sampling.topK > 0 ? sampling.topK : logits.size());
    Floats shares;
    for (const Token token : candidates)
        if (const float behind = logits[token] - logits[candidates.front()]; std::exp(behind) >= sampling.minP)
            shares.push_back(behind / sampling.temperature);
    softmax(shares);
    double left = random.fraction();
    std::size_t index = 0;
    for (; index + 1 < shares.size() && left >= shares[index]; ++index)
        left -= shares[index];
    return candidates[index];
}

Prediction score(const Floats& logits, Token chosen, std::size_t topCount) {
    const float highest = *std::ranges::max_element(logits);
    float total = 0;
    for (const float logit : logits)
        total += std::exp(logit - highest);
    const auto scored = [&](Token token) { return Scored{token, logits[token] - highest - std::log(total)}; };
    Prediction prediction{.chosen = scored(chosen)};
    for (const Token token : likeliest(logits, topCount))
        prediction.top.push_back(scored(token));
    return prediction;
}

} // namespace neartie::lab
