#pragma once

#include "evidence/payload.h"

namespace neartie {

/// A position, with the two tokens that lead there.
struct CloseCall {
    std::size_t position = 0;
    double margin = 0;
    std::string first, second;
};

/// The positions with the smallest margins, closest first. One whose margin was not measured is left out.
std::vector<CloseCall> closestCalls(const Payload& payload, std::size_t most);

} // namespace neartie
