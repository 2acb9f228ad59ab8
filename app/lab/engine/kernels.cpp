#include "lab/engine/kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace neartie::lab {
namespace {

float dropBits(float value, unsigned count) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t carry = (1U << (count - 1)) - 1 + ((bits >> count) & 1U);
    return std::bit_cast<float>((bits + carry) >> count << count);
}

} // namespace

void roundTo(Precision precision, std::span<float> values) {
    if (precision == Precision::Bf16)
        for (float& value : values)
            value = dropBits(value, 16);
    if (precision == Precision::F16)
        for (float& value : values) // Below 2^-14, float16 has a fixed step.
            value = std::abs(value) < 0x1p-14F ? std::nearbyint(value * 0x1p24F) * 0x1p-24F : dropBits(value, 13);
}

void addScaled(std::span<float> sum, float factor, std::span<const float> values) {
    // Pointers, because a checked index would keep the hottest loop from being vectorised.
    float* to = sum.data();
    const float* from = values.data();
    for (std::size_t index = 0; index < sum.size(); ++index)
        to[index] += factor * from[index];
}

float dot(std::span<const float> left, std::span<const float> right) {
    constexpr std::size_t Lanes = 8;
    std::array<float, Lanes> lanes{};
    const std::size_t whole = left.size() / Lanes * Lanes;
    for (std::size_t index = 0; index < whole; index += Lanes)
        for (std::size_t lane = 0; lane < Lanes; ++lane)
            lanes[lane] += left.data()[index + lane] * right.data()[index + lane];
    for (std::size_t index = whole; index < left.size(); ++index)
        lanes[0] += left[index] * right[index];
    return std::accumulate(lanes.begin(), lanes.end(), 0.0F);
}

void softmax(std::span<float> scores) {
    const float highest = *std::max_element(scores.begin(), scores.end());
    float total = 0;
    for (float& score : scores) {
        score = std::exp(score - highest);
        total += score;
    }
    for (float& score : scores)
        score /= total;
}

Floats multiply(std::span<const float> input, const Matrix& matrix, const SumPlan& plan) {
    const std::size_t terms = matrix.inputs;
    const std::size_t parts = std::min(plan.parts, terms);
    Floats sum(matrix.outputs);
    Floats partial;
    for (std::size_t part = 0; part < parts; ++part) {
        partial.assign(matrix.outputs, 0);
        for (std::size_t count = part * terms / parts; count < (part + 1) * terms / parts; ++count)
            if (const std::size_t term = (plan.firstTerm + count) % terms; input[term] != 0)
                addScaled(partial, input[term], matrix.row(term));
        roundTo(plan.partials, partial);
        addScaled(sum, 1, partial);
    }
    return sum;
}

Floats attentionShares(std::span<const float> query, std::span<const float> rows) {
    Floats shares(rows.size() / RowSize);
    for (std::size_t row = 0; row < shares.size(); ++row)
        shares[row] = dot(query, rows.subspan(row * RowSize, KeySize)) / std::sqrt(float{KeySize});
    softmax(shares);
    return shares;
}

Floats attend(std::span<const float> shares, std::span<const float> rows, std::size_t chunk) {
    const std::size_t stride = chunk > 0 ? chunk : shares.size();
    Floats sum(ValueSize);
    for (std::size_t first = 0; first < shares.size(); first += stride) {
        std::array<float, ValueSize> partial{};
        for (std::size_t row = first; row < std::min(first + stride, shares.size()); ++row)
            addScaled(partial, shares[row], rows.subspan(row * RowSize + KeySize, ValueSize));
        roundTo(chunk > 0 ? Precision::Bf16 : Precision::F32, partial);
        addScaled(sum, 1, partial);
    }
    return sum;
}

} // namespace neartie::lab
