#include "sum_order.h"

#include "reference.h"

#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

namespace neartie::preload::tracer {
namespace {

using Factors = std::array<std::vector<double>, 2>;

/// Some kernels for float16 weights convert their input too.
double roundedToHalf(double value) {
    constexpr int Digits = 11, LeastExponent = -13;
    int exponent = 0;
    std::frexp(value, &exponent);
    const int step = std::max(exponent, LeastExponent) - Digits;
    return std::ldexp(std::nearbyint(std::ldexp(value, -step)), step);
}

/// The terms go to the running sums in turn.
std::vector<float> runningSumsOf(const Factors& factors, std::size_t count) {
    std::vector<float> sums(count);
    for (std::size_t index = 0; index < factors[0].size(); ++index) {
        float& sum = sums[index % count];
        sum = std::fma(static_cast<float>(factors[0][index]), static_cast<float>(factors[1][index]), sum);
    }
    return sums;
}

/// Vector code adds the sums in pairs, and the results in pairs again. `distances` says how far apart the partners are
/// in each such pass.
float addedInPairs(std::vector<float> sums, const std::vector<std::size_t>& distances) {
    for (const std::size_t distance : distances)
        for (std::size_t index = 0; index < sums.size(); ++index)
            if ((index & distance) == 0)
                sums[index] += sums[index + distance];
    return sums[0];
}

/// The number of running sums with which some way of pairing them gives every one of these results.
std::optional<std::size_t> runningSumsBehind(const std::map<std::size_t, Factors>& byValue,
                                             const std::vector<float>& results) {
    constexpr std::size_t MostRunningSums = 128;
    std::vector<std::size_t> distances;
    for (std::size_t count = 1; count <= MostRunningSums; distances.push_back(std::exchange(count, 2 * count))) {
        std::map<std::size_t, std::vector<float>> sums;
        for (const auto& [index, factors] : byValue)
            sums[index] = runningSumsOf(factors, count);
        for (bool hasMore = true; hasMore; hasMore = std::ranges::next_permutation(distances).found)
            if (std::ranges::all_of(sums, [&](const auto& each) {
                    return addedInPairs(each.second, distances) == results[each.first];
                }))
                return count;
    }
    return std::nullopt;
}

} // namespace

Json describeSum(const Ggml& ggml, const Operator& given, std::span<const std::size_t> elements,
                 const std::array<std::vector<float>, 2>& sides, std::size_t shown) {
    // A wrong order gives the right bits for one value in a few, and never for so many.
    constexpr std::size_t ValuesChecked = 48, TermsListed = 6;
    std::map<std::size_t, Factors> byValue{{shown, {}}};
    for (std::size_t index = 0; index < std::min(ValuesChecked, elements.size()); ++index)
        byValue[index];
    for (auto& [index, factors] : byValue)
        factors = factorsOf(ggml, given, elements[index]);
    const auto describe = [&] {
        const auto& [weights, input] = byValue[shown];
        Json sum{{"terms", weights.size()},
                 {"exact", std::inner_product(weights.begin(), weights.end(), input.begin(), 0.0)}};
        for (std::size_t index = 0; index < std::min(TermsListed, weights.size()); ++index)
            sum["first"].push_back(weights[index] * input[index]);
        for (const std::vector<float>& results : sides) {
            const std::optional<std::size_t> count = runningSumsBehind(byValue, results);
            sum["running_sums"].push_back(count ? Json(*count) : Json());
        }
        return sum;
    };
    const Json asGiven = describe();
    for (auto& [index, factors] : byValue)
        std::ranges::transform(factors[1], factors[1].begin(), roundedToHalf);
    const Json converted = describe();
    const auto isNull = [](const Json& count) { return count.is_null(); };
    return std::ranges::none_of(converted["running_sums"], isNull) ? converted : asGiven;
}

} // namespace neartie::preload::tracer
