// The arithmetic. Every way of computing a sum here is correct, and each rounds differently.
#pragma once

#include "lab/engine/weights.h"

#include <span>

namespace neartie::lab {

enum class Precision { F32, F16, Bf16 };

/// To the nearest value of that format, ties to even. The lab's numbers never overflow float16.
void roundTo(Precision precision, std::span<float> values);

/// sum += factor * values
void addScaled(std::span<float> sum, float factor, std::span<const float> values);
float dot(std::span<const float> left, std::span<const float> right);
/// Turns scores into shares that sum to 1.
void softmax(std::span<float> scores);

/// How a matrix product adds up its terms. A GPU kernel splits a sum to keep all its cores busy ("split-K").
struct SumPlan {
    std::size_t parts = 1;
    Precision partials = Precision::F32; ///< How each part is stored before the parts are added.
    std::size_t firstTerm = 0;           ///< The sum begins here and wraps around.
};

Floats multiply(std::span<const float> input, const Matrix& matrix, const SumPlan& plan = {});

/// The share of attention that each row gets.
Floats attentionShares(std::span<const float> query, std::span<const float> rows);
/// The rows' values, weighed by their shares. With a `chunk`, that many rows at a time are summed and stored as
/// bfloat16, as when a long sequence is spread over cores ("split-KV").
Floats attend(std::span<const float> shares, std::span<const float> rows, std::size_t chunk = 0);

} // namespace neartie::lab
