// Trains the lab's model: backpropagation by hand, and Adam.
#include "lab/engine/model.h"
#include "lab/trainer/corpus.h"

#include <cmath>
#include <fstream>
#include <iostream>

namespace neartie::lab {
namespace {

constexpr std::uint64_t TrainingSeed = 1;
constexpr int TrainingSteps = 2500;
constexpr float PeakRate = 0.008F;
/// Spread over all words, it keeps the logits of a sure token as modest as a real model's.
constexpr float Smoothing = 0.02F;

/// Adds to the matrix's gradient, and returns the input's. An input of exactly zero is a unit that ReLU shut.
Floats backThrough(const Matrix& matrix, Matrix& gradient, std::span<const float> input, std::span<const float> error) {
    Floats inputError(matrix.inputs);
    for (std::size_t index = 0; index < matrix.inputs; ++index) {
        if (input[index] == 0)
            continue;
        addScaled(gradient.row(index), input[index], error);
        inputError[index] = dot(matrix.row(index), error);
    }
    return inputError;
}

void backThroughWindow(Weights& gradient, std::span<const Token> tokens, std::span<const float> error) {
    for (std::size_t age = 0; age < WindowTokens; ++age)
        addScaled(gradient.embedding.row(windowToken(tokens, age)), 1, error.subspan(age * EmbeddingSize));
}

/// Adds to the rows' errors, and returns the query's.
Floats backThroughAttention(const Activations& pass, std::span<const float> rows, std::span<const float> error,
                            std::span<float> rowErrors) {
    const float mean = dot(error, std::span(pass.input).subspan(WindowSize));
    Floats queryError(KeySize);
    for (std::size_t row = 0; row < pass.shares.size(); ++row) {
        const std::size_t key = row * RowSize;
        const float share = pass.shares[row];
        if (share < 1e-9F) // It would teach nothing, and subnormal numbers are slow.
            continue;
        const float score = share * (dot(error, rows.subspan(key + KeySize)) - mean) / std::sqrt(float{KeySize});
        addScaled(rowErrors.subspan(key + KeySize, ValueSize), share, error);
        addScaled(rowErrors.subspan(key, KeySize), score, pass.query);
        addScaled(queryError, score, rows.subspan(key));
    }
    return queryError;
}

/// Cross-entropy against the exact shares of the alternatives. Sampled targets would need far longer to level them.
void learnFrom(const Example& example, const Weights& weights, Weights& gradient) {
    const std::span<const Token> tokens = example.tokens;
    Floats rows;
    Floats rowErrors(tokens.size() * RowSize);
    for (std::size_t index = 0; index < example.targets.size(); ++index) {
        const auto context = tokens.first(example.promptSize + index);
        extendRows(weights, context, rows);
        const Activations pass = forward(weights, context, rows);
        Floats error = pass.logits;
        softmax(error);
        for (std::size_t token = BeginToken + 1; token < error.size(); ++token)
            error[token] -= Smoothing / static_cast<float>(weights.words.size());
        for (const Token target : example.targets[index])
            error[target] -= (1 - Smoothing) / static_cast<float>(example.targets[index].size());
        error = backThrough(weights.output, gradient.output, pass.hidden, error);
        error = backThrough(weights.hidden, gradient.hidden, pass.input, error);
        backThroughWindow(gradient, context, error);
        error = backThroughAttention(pass, rows, std::span(error).subspan(WindowSize), rowErrors);
        backThroughWindow(gradient, context, backThrough(weights.query, gradient.query, pass.input, error));
    }
    for (std::size_t row = 0; row < rows.size() / RowSize; ++row) {
        const auto context = tokens.first(row + 1);
        const auto error = std::span(rowErrors).subspan(row * RowSize, RowSize);
        backThroughWindow(gradient, context,
                          backThrough(weights.keyValue, gradient.keyValue, windowOf(weights, context), error));
    }
}

void adamStep(Floats& values, const Floats& gradient, Floats& mean, Floats& square, float rate) {
    constexpr float Tiny = 1e-12F; // Keeps the averages of unused weights from decaying into subnormal numbers.
    for (std::size_t index = 0; index < values.size(); ++index) {
        mean[index] += 0.1F * (gradient[index] - mean[index]) + Tiny;
        square[index] += 0.01F * (gradient[index] * gradient[index] - square[index]) + Tiny;
        values[index] -= rate * (mean[index] / std::sqrt(square[index]) + 0.05F * values[index]);
    }
}

Weights train(const Corpus& corpus) {
    Random random(TrainingSeed);
    const Weights zero(corpus.words());
    Weights weights = zero;
    Weights mean = zero;
    Weights square = zero;
    for (Matrix* matrix : weights.matrices())
        for (float& value : matrix->values)
            value = static_cast<float>(random.fraction() - 0.5) * (matrix == &weights.embedding ? 0.6F : 0.2F);
    for (int step = 0; step < TrainingSteps; ++step) {
        Weights gradient = zero;
        // Only an answer's first token teaches attention to read the prompt, so most examples are short.
        for (int count = 0; count < 27; ++count)
            learnFrom(corpus.draw(random, count < 3 ? 125 : 3), weights, gradient);
        const float progress = static_cast<float>(step) / TrainingSteps;
        const float rate = PeakRate * std::min(progress * 25, 1.0F) * (1 - progress) * (1 - progress);
        for (std::size_t index = 0; index < weights.matrices().size(); ++index)
            adamStep(weights.matrices()[index]->values, gradient.matrices()[index]->values,
                     mean.matrices()[index]->values, square.matrices()[index]->values, rate);
        if ((step + 1) % 500 == 0)
            std::cerr << "step " << step + 1 << " of " << TrainingSteps << '\n';
    }
    return weights;
}

} // namespace
} // namespace neartie::lab

int main(int argc, char** argv) {
    try {
        if (argc != 3)
            throw std::runtime_error("usage: neartie-lab-train CORPUS MODEL");
        std::ifstream text(argv[1]);
        if (!text)
            throw std::runtime_error(std::string("cannot read ") + argv[1]);
        const std::string bytes = neartie::lab::train(neartie::lab::Corpus(text)).toBytes();
        if (!(std::ofstream(argv[2], std::ios::binary) << bytes << std::flush))
            throw std::runtime_error(std::string("cannot write ") + argv[2]);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
