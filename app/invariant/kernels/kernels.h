#pragma once

// The inner loops of the invariant operators.
//
// Each result is one fixed sequence of operations on its own inputs. Rows are taken in tiles for speed, but a tile only
// shares loads: no value of one row ever reaches the sum of another, and every tile size runs the same sequence.

#include <cstddef>
#include <cstdint>
#include <span>

namespace neartie::preload::invariant {

/// The types of ggml that have kernels here.
enum class Format { F32, F16, BF16, Q8_0, Q4_0, Q5_0, Q2_K, Q3_K, Q4_K, Q5_K, Q6_K };

inline bool isQuantised(Format format) {
    return format >= Format::Q8_0;
}

/// A product with quantised weights takes its inputs as 8-bit integers, in blocks as long as those of the weights.
struct SmallBlock {
    static constexpr std::size_t Length = 32;
    std::int8_t values[Length]; // NOLINT(modernize-avoid-c-arrays): it is loaded as one vector.
    float scale;
};
struct LargeBlock {
    static constexpr std::size_t Length = 256;
    std::int8_t values[Length]; // NOLINT(modernize-avoid-c-arrays)
    /// The sum of each 16 values: first those of the even groups, and then those of the odd ones.
    std::int16_t sums[Length / 16]; // NOLINT(modernize-avoid-c-arrays)
    float scale;
    float padding[7]; // NOLINT(modernize-avoid-c-arrays): it keeps the next block aligned.
};

/// The bytes that `Kernels::quantise` writes.
inline std::size_t sizeOfQuantised(Format format, std::size_t length) {
    return format >= Format::Q2_K ? length / LargeBlock::Length * sizeof(LargeBlock)
                                  : length / SmallBlock::Length * sizeof(SmallBlock);
}

/// outputs[i][first + w] is the dot product of inputs[i] and weights[w].
struct Product {
    Format format = Format::F32; ///< Of the weights. The inputs are floats, or quantised for that format.
    std::size_t length = 0;
    std::span<const char* const> weights;
    std::span<const char* const> inputs;
    std::span<float* const> outputs;
    std::size_t first = 0;
    char* scratch = nullptr; ///< For quantised weights: `scratchFor(length)` bytes.
};

inline std::size_t scratchFor(std::size_t length) {
    return 8 * length;
}

/// Scores come in arrays that have room for a multiple of this.
inline constexpr std::size_t ScoresPadding = 16;

/// One query's softmax, as far as the cells have been read.
struct RunningSoftmax {
    float highest = 0, total = 0;
    float correction = 0; ///< What the last cells make of all that was summed before them.
};

/// How a dot product with a key becomes a score.
struct Scoring {
    float scale = 1;
    float cap = 0;               ///< 0: none.
    const float* bias = nullptr; ///< For each cell, with minus infinity where it is hidden. Null: all are 0.
    float slope = 1;             ///< Multiplies the bias.
};

/// outputs[q] becomes outputs[q] * correction, plus the sum over cells c of shares[q][c] * values[c], in their order.
struct WeightedSum {
    Format format = Format::F32; ///< Of the values. It is not quantised.
    std::size_t length = 0;      ///< A multiple of 8.
    std::span<const char* const> values;
    std::span<float* const> shares;
    std::span<float* const> outputs;
    std::span<RunningSoftmax> softmax; ///< Its totals are brought up to date in the same way.
};

struct Kernels {
    const char* name;
    void (*quantise)(Format format, const float* row, std::size_t length, char* quantised);
    void (*multiply)(const Product& product);
    /// Turns dot products into shares, which are not yet divided by their total.
    void (*toShares)(float* products, std::size_t count, const Scoring& scoring, RunningSoftmax& softmax);
    void (*addWeighted)(const WeightedSum& sum);
};

// These are constant data, so a CPU that lacks the instructions can read them.
extern const Kernels Avx2Kernels;
extern const Kernels Avx512Kernels;

} // namespace neartie::preload::invariant
