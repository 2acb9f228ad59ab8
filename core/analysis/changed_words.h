#pragma once

#include "evidence/payload.h"

namespace neartie {

/// For each of the two answers and each of its positions: whether it comes after the fork, and its token is not among
/// those that both go on to say in the same order. Only the first few hundred after the fork are looked at.
std::array<std::vector<bool>, 2> tokensChangedAfter(std::size_t fork, const Payload& a, const Payload& b);

} // namespace neartie
