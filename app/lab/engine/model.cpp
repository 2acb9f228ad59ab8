#include "lab/engine/model.h"

#include <algorithm>

namespace neartie::lab {

Token windowToken(std::span<const Token> tokens, std::size_t age) {
    return age < tokens.size() ? tokens[tokens.size() - 1 - age] : BeginToken;
}

Floats windowOf(const Weights& weights, std::span<const Token> tokens) {
    Floats window(WindowSize);
    for (std::size_t age = 0; age < WindowTokens; ++age)
        std::ranges::copy(weights.embedding.row(windowToken(tokens, age)), &window[age * EmbeddingSize]);
    return window;
}

void extendRows(const Weights& weights, std::span<const Token> tokens, Floats& rows) {
    for (std::size_t done = rows.size() / RowSize; done < tokens.size(); ++done) {
        const Floats row = multiply(windowOf(weights, tokens.first(done + 1)), weights.keyValue);
        rows.insert(rows.end(), row.begin(), row.end());
    }
}

Activations forward(const Weights& weights, std::span<const Token> tokens, std::span<const float> rows,
                    const KernelChoice& kernels) {
    Activations pass{.input = windowOf(weights, tokens)};
    pass.query = multiply(pass.input, weights.query, kernels.sums);
    pass.shares = attentionShares(pass.query, rows);
    const Floats found = attend(pass.shares, rows, kernels.attentionChunk);
    pass.input.insert(pass.input.end(), found.begin(), found.end());
    pass.hidden = multiply(pass.input, weights.hidden, kernels.sums);
    for (float& unit : pass.hidden)
        unit = std::max(unit, 0.0F);
    pass.logits = multiply(pass.hidden, weights.output, kernels.sums);
    roundTo(kernels.logits, pass.logits);
    return pass;
}

} // namespace neartie::lab
