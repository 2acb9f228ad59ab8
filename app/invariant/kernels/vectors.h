#pragma once

// What the kernels share. This is compiled once for each kind of CPU, so all of it lies in that kind's own namespace.

#include "kernels.h"

#include <hwy/highway.h>

#include <array>
#include <cstring>

namespace neartie::preload::invariant::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The widest vectors of this CPU.
using Floats = hn::ScalableTag<float>;
inline constexpr std::size_t Lanes = hn::MaxLanes(Floats());

/// A tile has so many rows of weights, and up to so many inputs. Twelve sums fit into the registers of AVX2.
inline constexpr std::size_t TileRows = 4, TileInputs = 3;
using RowsOfTile = std::array<const char*, TileRows>;
using FourFloats = hn::Vec<hn::Full128<float>>;

template <typename Value>
HWY_INLINE Value valueAt(const char* bytes) {
    Value value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> vectorAt(Tag tag, const void* bytes) {
    return hn::LoadU(tag, static_cast<const hn::TFromD<Tag>*>(bytes));
}

/// Loads floats that are stored as `Stored`, from this index on.
template <typename Stored, typename Tag>
HWY_INLINE hn::Vec<Tag> floatsAt(Tag tag, const char* row, std::size_t index) {
    const auto stored = vectorAt(hn::Rebind<Stored, Tag>(), row + index * sizeof(Stored));
    if constexpr (std::is_same_v<Stored, float>)
        return stored;
    else
        return hn::PromoteTo(tag, stored);
}

template <typename Stored>
HWY_INLINE float floatAt(const char* row, std::size_t index) {
    return hn::GetLane(floatsAt<Stored>(hn::CappedTag<float, 1>(), row, index));
}

/// The sum of the lanes of each vector. All four are added in the same order.
template <typename Vector>
HWY_INLINE FourFloats sumsOf(const std::array<Vector, TileRows>& vectors) {
    const hn::DFromV<Vector> tag;
    const hn::Repartition<std::uint64_t, decltype(tag)> pairs;
    const auto& [a, b, c, d] = vectors;
    const auto ab = hn::BitCast(pairs, hn::InterleaveLower(tag, a, b) + hn::InterleaveUpper(tag, a, b));
    const auto cd = hn::BitCast(pairs, hn::InterleaveLower(tag, c, d) + hn::InterleaveUpper(tag, c, d));
    const Vector all =
        hn::BitCast(tag, hn::InterleaveLower(pairs, ab, cd)) + hn::BitCast(tag, hn::InterleaveUpper(pairs, ab, cd));
    const hn::Half<decltype(tag)> half;
    const auto folded = hn::LowerHalf(half, all) + hn::UpperHalf(half, all);
    if constexpr (hn::MaxLanes(half) == TileRows)
        return folded;
    else
        return hn::LowerHalf(hn::Full128<float>(), folded) + hn::UpperHalf(hn::Full128<float>(), folded);
}

/// Calls `use` with a first index and a compile-time count, to cover `count` items in tiles.
template <typename Use>
HWY_INLINE void inTiles(std::size_t count, Use use) {
    std::size_t first = 0;
    // Four go faster as two and two than as three and one.
    for (; count - first == TileInputs || count - first > TileInputs + 1; first += TileInputs)
        use(first, std::integral_constant<std::size_t, TileInputs>());
    for (; count - first >= 2; first += 2)
        use(first, std::integral_constant<std::size_t, 2>());
    if (first < count)
        use(first, std::integral_constant<std::size_t, 1>());
}

/// Calls `use` with a value of the type in which this format stores floats.
template <typename Use>
HWY_INLINE void withStoredType(Format format, Use use) {
    if (format == Format::F16)
        use(hwy::float16_t());
    else if (format == Format::BF16)
        use(hwy::bfloat16_t());
    else
        use(float());
}

/// Rows of weights that are multiplied together: the row `first`, and every `step`th after it.
struct Tile {
    RowsOfTile rows; ///< Any beyond the end repeat the last.
    std::size_t first, step;
};

/// With few inputs, a product waits for memory, and a CPU fetches long runs of it best. So each row of a tile then goes
/// through its own quarter of the weights.
template <typename Use>
HWY_INLINE void forEachTile(const Product& product, bool waitsForMemory, Use use) {
    const std::size_t tiles = (product.weights.size() + TileRows - 1) / TileRows;
    for (std::size_t index = 0; index < tiles; ++index) {
        Tile tile{.first = waitsForMemory ? index : index * TileRows, .step = waitsForMemory ? tiles : 1};
        for (std::size_t row = 0; row < TileRows; ++row)
            tile.rows[row] = product.weights[HWY_MIN(tile.first + row * tile.step, product.weights.size() - 1)];
        use(tile);
    }
}

inline constexpr std::size_t CacheLine = 64;

/// For a tile that waits for memory, and reads `Size` bytes of each row at `at`.
template <std::size_t Size>
HWY_INLINE void prefetchAfter(const Tile& tile, std::size_t at) {
    constexpr std::size_t Ahead = 384;
    _Pragma("GCC unroll 4") for (const char* row : tile.rows) for (std::size_t line = 0; line < Size; line += CacheLine)
        __builtin_prefetch(row + at + Ahead + line);
}

HWY_INLINE void storeResults(const Product& product, const Tile& tile, std::size_t input, FourFloats results) {
    float* const outputs = product.outputs[input] + product.first;
    if (tile.step == 1 && tile.first + TileRows <= product.weights.size())
        return hn::StoreU(results, hn::Full128<float>(), outputs + tile.first);
    std::array<float, TileRows> all{};
    hn::StoreU(results, hn::Full128<float>(), all.data());
    for (std::size_t row = 0; row < TileRows && tile.first + row * tile.step < product.weights.size(); ++row)
        outputs[tile.first + row * tile.step] = all[row];
}

} // namespace neartie::preload::invariant::HWY_NAMESPACE
