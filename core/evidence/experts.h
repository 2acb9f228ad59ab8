#pragma once

#include "evidence/payload.h"

#include <array>

namespace neartie {

/// One router that chose other experts for the same token in the same context. Arrays hold A's value and B's.
struct ExpertChange {
    int layer = 0;
    std::size_t position = 0;               ///< Counted from the first token of the prompt.
    std::array<std::vector<int>, 2> chosen; ///< In the order of their numbers.
    /// The router's score for the last expert that it chose, less that for the best of the others. Only a trace has it.
    std::array<std::optional<double>, 2> margins;
};

struct ExpertChanges {
    std::size_t compared = 0;          ///< Choices: one for each layer and position.
    std::vector<ExpertChange> changed; ///< By position, and then by layer.
};

/// From the `routed_experts` of two replies, up to the position that chose the fork. Empty unless both have them in a
/// form that says which layer and token each belongs to, as vLLM's does.
std::optional<ExpertChanges> expertChangesBetween(const Payload& a, const Payload& b, std::optional<std::size_t> fork);

} // namespace neartie
