#pragma once

#include "base/random.h"
#include "lab/engine/tokenizer.h"
#include "lab/engine/weights.h"

namespace neartie::lab {

/// With llama-server's defaults.
struct Sampling {
    float temperature = 0.8F;
    int topK = 40;
    float minP = 0.05F;
    float repeatPenalty = 1;
    std::uint64_t seed = 0;
    float xtcProbability = 0;
    // These three change no sample. They only tell the batch which path a request needs.
    bool seedGiven = false;
    float frequencyPenalty = 0;
    float presencePenalty = 0;
};

struct Scored {
    Token token = 0;
    float logprob = 0;
};

/// A generated token. Its logprobs are raw: no penalty, temperature or forcing touches them.
struct Prediction {
    Scored chosen;
    std::vector<Scored> top;
};

Token sample(Floats logits, std::span<const Token> context, const Sampling& sampling, Random& random);
Prediction score(const Floats& logits, Token chosen, std::size_t topCount);

} // namespace neartie::lab
