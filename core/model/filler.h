#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace neartie {

/// Plain sentences of this many words, each of which is one token in most vocabularies.
std::string fillerText(std::size_t words, std::uint64_t seed);

} // namespace neartie
