#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neartie::lab {

using Floats = std::vector<float>;

inline constexpr std::size_t WindowTokens = 4; ///< A position's input is the embeddings of its last tokens.
inline constexpr std::size_t EmbeddingSize = 32;
inline constexpr std::size_t WindowSize = WindowTokens * EmbeddingSize;
inline constexpr std::size_t KeySize = 16;
inline constexpr std::size_t ValueSize = 16;
inline constexpr std::size_t RowSize = KeySize + ValueSize; ///< What is kept of a position: its key, then its value.
inline constexpr std::size_t HiddenSize = 128;

/// Stored input by input.
struct Matrix {
    Matrix(std::size_t inputCount, std::size_t outputCount)
        : inputs(inputCount), outputs(outputCount), values(inputCount * outputCount) {}

    std::span<const float> row(std::size_t input) const { return {&values[input * outputs], outputs}; }
    std::span<float> row(std::size_t input) { return {&values[input * outputs], outputs}; }

    std::size_t inputs;
    std::size_t outputs;
    Floats values;
};

struct Weights {
    /// All zero.
    explicit Weights(std::vector<std::string> knownWords);

    /// The file is the words, one a line, an empty line, and the matrices as little-endian float32.
    static Weights fromBytes(std::string_view bytes);
    std::string toBytes() const;

    auto matrices() { return std::array{&embedding, &keyValue, &query, &hidden, &output}; }
    auto matrices() const { return std::array{&embedding, &keyValue, &query, &hidden, &output}; }

    std::vector<std::string> words;
    Matrix embedding;
    Matrix keyValue{WindowSize, RowSize};
    Matrix query{WindowSize, KeySize};
    Matrix hidden{WindowSize + ValueSize, HiddenSize};
    Matrix output;
};

} // namespace neartie::lab
