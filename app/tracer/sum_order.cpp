#include "sum_order.h"

#include "reference.h"

#include <cmath>
#include <map>
#include <numeric>

namespace neartie::preload::tracer {
namespace {

using Factors = std::array<std::vector<double>, 2>;

/// A kernel for float16 weights converts its input too.
double roundedToHalf(double value) {
    constexpr int Digits = 11, LeastExponent = -13;
    int exponent = 0;
    std::frexp(value, &exponent);
    const int step = std::max(exponent, LeastExponent) - Digits;
    return std::ldexp(std::nearbyint(std::ldexp(value, -step)), step);
}

/// The terms go to the running sums in turn. Those are then folded in half until one is left, but the last four may be
/// added as neighbours.
float sumInOrder(const Factors& factors, std::size_t runningSums, bool endsWithNeighbours) {
    std::vector<float> sums(runningSums);
    for (std::size_t index = 0; index < factors[0].size(); ++index) {
        float& sum = sums[index % runningSums];
        sum = std::fma(static_cast<float>(factors[0][index]), static_cast<float>(factors[1][index]), sum);
    }
    for (std::size_t half = runningSums / 2; half > 0; half /= 2) {
        if (half == 2 && endsWithNeighbours)
            std::swap(sums[1], sums[2]);
        for (std::size_t index = 0; index < half; ++index)
            sums[index] += sums[index + half];
    }
    return sums[0];
}

} // namespace

Json describeSum(const Ggml& ggml, const Operator& given, std::span<const std::size_t> elements,
                 const std::array<std::vector<float>, 2>& sides, std::size_t shown) {
    // A wrong order gives the right bits for one value in a few, and never for so many.
    constexpr std::size_t ValuesChecked = 48, TermsListed = 6, MostRunningSums = 128;
    std::map<std::size_t, Factors> byValue{{shown, {}}};
    for (std::size_t index = 0; index < std::min(ValuesChecked, elements.size()); ++index)
        byValue[index];
    for (auto& [index, factors] : byValue) {
        factors = factorsOf(ggml, given, elements[index]);
        if (ggml.typeOf(given.inputs[0].value_or(Operand()).tensor) == "f16")
            std::ranges::transform(factors[1], factors[1].begin(), roundedToHalf);
    }

    const auto& [weights, input] = byValue[shown];
    Json sum{{"terms", weights.size()},
             {"exact", std::inner_product(weights.begin(), weights.end(), input.begin(), 0.0)},
             {"running_sums", {nullptr, nullptr}}};
    for (std::size_t index = 0; index < std::min(TermsListed, weights.size()); ++index)
        sum["first"].push_back(weights[index] * input[index]);
    for (std::size_t side = 0; side < sides.size(); ++side)
        for (std::size_t count = 1; count <= MostRunningSums; count *= 2)
            for (const bool endsWithNeighbours : {false, true})
                if (std::ranges::all_of(byValue, [&](const auto& each) {
                        return sumInOrder(each.second, count, endsWithNeighbours) == sides[side][each.first];
                    }))
                    sum["running_sums"][side] = count;
    return sum;
}

} // namespace neartie::preload::tracer
