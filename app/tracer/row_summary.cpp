#include "row_summary.h"

#include "preload/ggml_api.h"

#include <bit>
#include <cmath>

namespace neartie::preload::tracer {

std::string sketchOf(std::span<const float> values) {
    std::array<double, 8> sums{};
    for (std::uint32_t index = 0; index < values.size(); ++index) {
        const bool negated = ((index * index * 2654435761U) >> 31U) != 0;
        sums[index % sums.size()] += negated ? -values[index] : values[index];
    }
    std::string digits;
    for (const double sum : sums)
        digits += hexOf(std::bit_cast<std::uint32_t>(static_cast<float>(sum)));
    return digits;
}

Json topOf(std::span<const float> logits) {
    constexpr std::size_t Listed = 20;
    const auto logitOf = [&](std::size_t token) { return logits[token]; };
    std::vector<std::size_t> best;
    for (std::size_t token = 0; token < logits.size(); ++token) {
        if (best.size() == Listed && !(logits[token] > logits[best.back()]))
            continue;
        best.insert(std::ranges::upper_bound(best, logits[token], std::greater(), logitOf), token);
        best.resize(std::min(best.size(), Listed));
    }
    const float highest = logits[best.front()];
    double total = 0;
    for (const float logit : logits)
        total += std::exp(logit - highest);
    Json logprobs = Json::array();
    for (const std::size_t token : best)
        logprobs.push_back({token, static_cast<double>(logits[token]) - highest - std::log(total)});
    return {best.front(), best.size() > 1 ? static_cast<double>(highest) - logits[best[1]] : 0, logprobs};
}

Json choiceOf(std::vector<std::int32_t> chosen, std::span<const float> scores) {
    std::ranges::sort(chosen);
    float lastChosen = INFINITY;
    float bestOther = -INFINITY;
    for (std::int32_t expert = 0; expert < std::ssize(scores); ++expert) {
        if (std::ranges::binary_search(chosen, expert))
            lastChosen = std::min(lastChosen, scores[expert]);
        else
            bestOther = std::max(bestOther, scores[expert]);
    }
    return {chosen, static_cast<double>(lastChosen) - bestOther};
}

} // namespace neartie::preload::tracer
