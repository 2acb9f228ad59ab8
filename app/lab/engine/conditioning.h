// What an answer depends on besides its tokens.
#pragma once

#include "lab/engine/kernels.h"

#include <cstdint>
#include <map>

namespace neartie::lab {

struct Conditioning {
    std::map<std::size_t, float> adapters; ///< The scale of each adapter in use, by id. None is 0.
    std::vector<std::uint64_t> images;     ///< From hashImage().

    bool operator==(const Conditioning&) const = default;
};

std::uint64_t hashImage(std::string_view url);

/// An adapter is a rank-one update of the keys and values, as a LoRA is. An image adds its embedding to every value.
void applyConditioning(const Conditioning& conditioning, std::span<float> rows);

} // namespace neartie::lab
