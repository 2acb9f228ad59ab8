#pragma once

#include "lab/engine/conditioning.h"
#include "lab/engine/sampler.h"

namespace neartie::lab {

inline constexpr std::size_t ContextTokens = 16384;

struct Generation {
    Tokens prompt; ///< Not empty, and shorter than the context.
    std::size_t maxTokens = 128;
    std::size_t topLogprobs = 0;
    bool reusePrefix = true;
    Sampling sampling;
    Tokens forced; ///< If not empty, the answer is these tokens.
    Conditioning conditioning;
    std::string cacheSalt;
    bool streamed = false;
    std::size_t request = 0; ///< How many generating requests came before this one's.
    std::size_t replica = 0;
};

} // namespace neartie::lab
