#pragma once

// Products with weights that are floats. A result has one sum for each lane, and adds those up at the end.

#include "vectors.h"

namespace neartie::preload::invariant::HWY_NAMESPACE {

template <typename Stored, std::size_t Inputs>
HWY_INLINE void multiplyTileOfFloats(const Product& product, const Tile& tile, std::size_t firstInput) {
    const RowsOfTile& rows = tile.rows;
    const Floats tag;
    std::array<std::array<hn::Vec<Floats>, TileRows>, Inputs> sums;
    std::array<const char*, Inputs> inputs;
    _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input) {
        sums[input] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
        inputs[input] = product.inputs[firstInput + input];
    }
    const std::size_t whole = product.length / Lanes * Lanes;
    for (std::size_t at = 0; at < whole; at += Lanes) {
        if constexpr (Inputs < TileInputs)
            prefetchAfter<Lanes * sizeof(Stored)>(tile, at * sizeof(Stored));
        std::array<hn::Vec<Floats>, Inputs> values;
        _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input) values[input] =
            floatsAt<float>(tag, inputs[input], at);
        _Pragma("GCC unroll 4") for (std::size_t row = 0; row < TileRows; ++row) {
            const auto weights = floatsAt<Stored>(tag, rows[row], at);
            _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input) sums[input][row] =
                hn::MulAdd(weights, values[input], sums[input][row]);
        }
    }
    _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input) {
        FourFloats results = sumsOf(sums[input]);
        for (std::size_t at = whole; at < product.length; ++at) {
            const std::array weights{floatAt<Stored>(rows[0], at), floatAt<Stored>(rows[1], at),
                                     floatAt<Stored>(rows[2], at), floatAt<Stored>(rows[3], at)};
            const hn::Full128<float> four;
            results =
                hn::MulAdd(hn::LoadU(four, weights.data()), hn::Set(four, floatAt<float>(inputs[input], at)), results);
        }
        storeResults(product, tile, firstInput + input, results);
    }
}

inline void multiplyFloats(const Product& product) {
    withStoredType(product.format, [&]<typename Stored>(Stored /*type*/) {
        forEachTile(product, product.inputs.size() < TileInputs, [&](const Tile& tile) {
            inTiles(product.inputs.size(), [&](std::size_t first, auto count) {
                multiplyTileOfFloats<Stored, count()>(product, tile, first);
            });
        });
    });
}

} // namespace neartie::preload::invariant::HWY_NAMESPACE
