#pragma once

// Products with quantised weights. Within a block the sums are of integers, and so exact. Each of eight lanes then adds
// its blocks as floats, in their order.

#include "quantised_blocks.h"

namespace neartie::preload::invariant::HWY_NAMESPACE {

inline constexpr hn::Full256<std::int32_t> Integers;
using IntegerVector = hn::Vec256<std::int32_t>;

// Debian 12's Highway has none of these three.

/// The sum of each two neighbouring products of an unsigned byte and a signed one.
HWY_INLINE ShortVector pairedProducts(ByteVector unsignedBytes, ByteVector signedBytes) {
    return {_mm256_maddubs_epi16(unsignedBytes.raw, signedBytes.raw)};
}
HWY_INLINE IntegerVector pairedProducts(ShortVector a, ShortVector b) {
    return {_mm256_madd_epi16(a.raw, b.raw)};
}
HWY_INLINE ByteVector withSignsOf(ByteVector signs, ByteVector values) {
    return {_mm256_sign_epi8(values.raw, signs.raw)};
}

/// Gives the scale. The largest value becomes 127 or -127.
HWY_INLINE float quantiseBlock(const float* row, std::size_t length, std::int8_t* values) {
    constexpr std::size_t Step = hn::MaxLanes(EightFloats);
    FloatVector largest = hn::Zero(EightFloats);
    for (std::size_t at = 0; at < length; at += Step)
        largest = hn::Max(largest, hn::Abs(hn::LoadU(EightFloats, row + at)));
    const float most = hn::GetLane(hn::MaxOfLanes(EightFloats, largest));
    const FloatVector factor = hn::Set(EightFloats, most > 1e-30F ? 127 / most : 0);
    const hn::Full64<std::int8_t> eightBytes;
    for (std::size_t at = 0; at < length; at += Step)
        hn::StoreU(hn::DemoteTo(eightBytes, hn::NearestInt(hn::LoadU(EightFloats, row + at) * factor)), eightBytes,
                   values + at);
    return most / 127;
}

inline void quantise(Format format, const float* row, std::size_t length, char* quantised) {
    if (format < Format::Q2_K) {
        auto* block = reinterpret_cast<SmallBlock*>(quantised);
        for (std::size_t at = 0; at < length; at += SmallBlock::Length, ++block)
            block->scale = quantiseBlock(row + at, SmallBlock::Length, block->values);
        return;
    }
    constexpr std::size_t Group = 16;
    auto* block = reinterpret_cast<LargeBlock*>(quantised);
    for (std::size_t at = 0; at < length; at += LargeBlock::Length, ++block) {
        block->scale = quantiseBlock(row + at, LargeBlock::Length, block->values);
        for (std::size_t group = 0; group < LargeBlock::Length / Group; ++group) {
            int sum = 0;
            for (std::size_t index = 0; index < Group; ++index)
                sum += block->values[group * Group + index];
            block->sums[group % 2 * 8 + group / 2] = static_cast<std::int16_t>(sum);
        }
    }
}

template <std::size_t Inputs>
using SumsOfTile = std::array<std::array<FloatVector, TileRows>, Inputs>;

/// The two sizes of block. `add` adds the products of one block of one row of weights.
struct SmallBlocks {
    using Input = SmallBlock;
    using Unpacked = UnpackedSmallBlock;

    template <typename Block, std::size_t Inputs>
    static HWY_INLINE void add(const char* block, const std::array<const Input*, Inputs>& inputs, std::size_t row,
                               SumsOfTile<Inputs>& sums) {
        const ByteVector weights = Block::values(block);
        const ByteVector sizes = withSignsOf(weights, weights);
        const FloatVector scale = Block::scale(block);
        _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input) {
            const ShortVector pairs =
                pairedProducts(sizes, withSignsOf(weights, vectorAt(Bytes, inputs[input]->values)));
            sums[input][row] = hn::MulAdd(hn::ConvertTo(EightFloats, pairedProducts(pairs, hn::Set(Shorts, 1))),
                                          scale * hn::Set(EightFloats, inputs[input]->scale), sums[input][row]);
        }
    }
};

struct LargeBlocks {
    using Input = LargeBlock;
    using Unpacked = UnpackedLargeBlock;

    template <typename Block, std::size_t Inputs>
    static HWY_INLINE void add(const char* block, const std::array<const Input*, Inputs>& inputs, std::size_t row,
                               SumsOfTile<Inputs>& sums) {
        const Factors factors = Block::factors(block);
        std::array<IntegerVector, Inputs> exact;
        _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input) exact[input] = hn::Zero(Integers);
        _Pragma("GCC unroll 8") for (std::ptrdiff_t part = 0; part < Unpacked::Parts; ++part) {
            const ByteVector weights = Block::values(block, part);
            // A part is an even group and then an odd one, and each half of the vector takes that group's factor.
            const ShortVector ofPart = hn::TableLookupBytes(
                factors.ofGroups, hn::Set(Shorts, static_cast<std::int16_t>(0x0100 + 0x0202 * part)));
            _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input) exact[input] +=
                pairedProducts(ofPart, pairedProducts(weights, vectorAt(Bytes, inputs[input]->values + part * 32)));
        }
        _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input) {
            const FloatVector offsets =
                hn::ConvertTo(EightFloats, pairedProducts(factors.offsets, vectorAt(Shorts, inputs[input]->sums)));
            const FloatVector sum = hn::NegMulAdd(offsets, factors.scaleOfOffsets,
                                                  hn::ConvertTo(EightFloats, exact[input]) * factors.scale);
            sums[input][row] = hn::MulAdd(sum, hn::Set(EightFloats, inputs[input]->scale), sums[input][row]);
        }
    }
};

template <typename Blocks, typename Block, std::size_t Inputs>
HWY_NOINLINE void multiplyTileOfBlocks(const Product& product, const Tile& tile, std::size_t firstInput) {
    using Input = typename Blocks::Input;
    SumsOfTile<Inputs> sums;
    std::array<const Input*, Inputs> inputs;
    _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input) {
        sums[input] = {hn::Zero(EightFloats), hn::Zero(EightFloats), hn::Zero(EightFloats), hn::Zero(EightFloats)};
        inputs[input] = reinterpret_cast<const Input*>(product.inputs[firstInput + input]);
    }
    const std::size_t size = product.length / Input::Length * Block::Size;
    for (std::size_t at = 0; at < size; at += Block::Size) {
        if constexpr (!std::is_same_v<Block, typename Blocks::Unpacked>)
            prefetchAfter<Block::Size>(tile, at);
        _Pragma("GCC unroll 4") for (std::size_t row = 0; row < TileRows; ++row)
            Blocks::template add<Block>(tile.rows[row] + at, inputs, row, sums);
        _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input)++ inputs[input];
    }
    _Pragma("GCC unroll 4") for (std::size_t input = 0; input < Inputs; ++input)
        storeResults(product, tile, firstInput + input, sumsOf(sums[input]));
}

/// One input takes the blocks as they are. For more, each tile of weights is unpacked once.
template <typename Blocks, typename Block>
void multiplyBlocks(const Product& product) {
    using Unpacked = typename Blocks::Unpacked;
    const std::size_t blocks = product.length / Blocks::Input::Length;
    forEachTile(product, product.inputs.size() == 1, [&](Tile tile) {
        if (product.inputs.size() == 1)
            return multiplyTileOfBlocks<Blocks, Block, 1>(product, tile, 0);
        for (char* unpacked = product.scratch; const char*& row : tile.rows) {
            for (std::size_t block = 0; block < blocks; ++block) {
                for (std::size_t ahead = 0; ahead < Block::Size; ahead += CacheLine)
                    __builtin_prefetch(row + (TileRows * blocks + block) * Block::Size + ahead);
                Unpacked::template write<Block>(row + block * Block::Size, unpacked + block * Unpacked::Size);
            }
            row = unpacked;
            unpacked += blocks * Unpacked::Size;
        }
        inTiles(product.inputs.size(), [&](std::size_t first, auto count) {
            multiplyTileOfBlocks<Blocks, Unpacked, count()>(product, tile, first);
        });
    });
}

inline void multiplyQuantised(const Product& product) {
    switch (product.format) {
    case Format::Q8_0:
        return multiplyBlocks<SmallBlocks, Q8Block>(product);
    case Format::Q4_0:
        return multiplyBlocks<SmallBlocks, Q4Block>(product);
    case Format::Q5_0:
        return multiplyBlocks<SmallBlocks, Q5Block>(product);
    case Format::Q2_K:
        return multiplyBlocks<LargeBlocks, Q2KBlock>(product);
    case Format::Q3_K:
        return multiplyBlocks<LargeBlocks, Q3KBlock>(product);
    case Format::Q4_K:
        return multiplyBlocks<LargeBlocks, Q4KBlock>(product);
    case Format::Q5_K:
        return multiplyBlocks<LargeBlocks, Q5KBlock>(product);
    default:
        return multiplyBlocks<LargeBlocks, Q6KBlock>(product);
    }
}

} // namespace neartie::preload::invariant::HWY_NAMESPACE
