#pragma once

#include "lab/engine/kernels.h"
#include "lab/engine/tokenizer.h"

namespace neartie::lab {

/// The kernels that one forward pass uses. The default is plain float32, in order.
struct KernelChoice {
    SumPlan sums;
    std::size_t attentionChunk = 0;
    Precision logits = Precision::F32;
};

/// What a forward pass computes, in order. A server needs only the logits; the trainer needs it all.
struct Activations {
    Floats input; ///< The window, then what attention found.
    Floats query;
    Floats shares;
    Floats hidden;
    Floats logits;
};

/// The embeddings of the last tokens, newest first.
Floats windowOf(const Weights& weights, std::span<const Token> tokens);
Token windowToken(std::span<const Token> tokens, std::size_t age);

/// Adds a row for each token that has none yet. Rows always come from the plain kernel, or the prefix cache would carry
/// one request's rounding into another and the mechanisms could not be told apart.
void extendRows(const Weights& weights, std::span<const Token> tokens, Floats& rows);

/// Predicts what follows `tokens`: one attention head over `rows`, then one hidden layer.
Activations forward(const Weights& weights, std::span<const Token> tokens, std::span<const float> rows,
                    const KernelChoice& kernels = {});

} // namespace neartie::lab
