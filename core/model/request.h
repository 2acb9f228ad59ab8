#pragma once

#include "model/study.h"

#include <vector>

namespace neartie {

/// What to ask, in no engine's terms.
struct Request {
    Prompt prompt;
    RequestSettings settings;
    bool cold = true;        ///< Bypass the prefix cache, if the engine can.
    bool neutral = true;     ///< Override the server's default penalties and samplers.
    bool ignoreEnd = false;  ///< Go on to max_tokens, if the engine can.
    int copies = 1;          ///< Above 1 only if the engine can pin.
    std::vector<int> forced; ///< Tokens to score in place of an answer, if the engine can force.
};

} // namespace neartie
