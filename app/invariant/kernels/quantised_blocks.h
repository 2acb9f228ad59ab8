#pragma once

// ggml's blocks of quantised weights, each read as vectors of 32 small integers.

#include "vectors.h"

namespace neartie::preload::invariant::HWY_NAMESPACE {

// A block's vectors have 256 bits on every CPU.
inline constexpr hn::Full256<std::uint8_t> Bytes;
inline constexpr hn::Full256<std::int8_t> SignedBytes;
inline constexpr hn::Full256<std::int16_t> Shorts;
inline constexpr hn::Full256<float> EightFloats;
using ByteVector = hn::Vec256<std::uint8_t>;
using ShortVector = hn::Vec256<std::int16_t>;
using FloatVector = hn::Vec256<float>;

/// In each byte: so many bits from bit `from` on, moved to bit `to`.
HWY_INLINE ByteVector bitsOf(ByteVector bytes, int from, int count, int to = 0) {
    const auto pairs = hn::BitCast(hn::Full256<std::uint16_t>(), bytes);
    const auto moved = from >= to ? hn::ShiftRightSame(pairs, from - to) : hn::ShiftLeftSame(pairs, to - from);
    return hn::BitCast(Bytes, moved) & hn::Set(Bytes, static_cast<std::uint8_t>(((1U << count) - 1) << to));
}

/// The float16 at this place, in every lane.
HWY_INLINE FloatVector halfAt(const char* bytes) {
    const auto bits = hn::Set(hn::Full128<std::uint16_t>(), valueAt<std::uint16_t>(bytes));
    return hn::PromoteTo(EightFloats, hn::BitCast(hn::Full128<hwy::float16_t>(), bits));
}

/// 16 bytes hold the first 16 weights in their low halves, and the next 16 in their high halves.
HWY_INLINE ByteVector nibblesAt(const char* bytes) {
    const hn::Full256<std::uint32_t> words;
    constexpr std::array<std::uint32_t, 8> Shifts{0, 0, 0, 0, 4, 4, 4, 4};
    const auto twice = hn::BitCast(words, hn::LoadDup128(Bytes, reinterpret_cast<const std::uint8_t*>(bytes)));
    return bitsOf(hn::BitCast(Bytes, twice >> hn::LoadU(words, Shifts.data())), 0, 4);
}

// A small block has 32 weights. Each is its signed value times the block's scale.

struct Q8Block {
    static constexpr std::size_t Size = 34;
    static FloatVector scale(const char* block) { return halfAt(block); }
    static ByteVector values(const char* block) { return vectorAt(Bytes, block + 2); }
};

struct Q4Block {
    static constexpr std::size_t Size = 18;
    static FloatVector scale(const char* block) { return halfAt(block); }
    static ByteVector values(const char* block) { return nibblesAt(block + 2) - hn::Set(Bytes, 8); }
};

struct Q5Block {
    static constexpr std::size_t Size = 22;
    static FloatVector scale(const char* block) { return halfAt(block); }
    static ByteVector values(const char* block) {
        // Four bytes hold the fifth bit of each weight. Where it is clear, the offset of 16 is left to subtract.
        constexpr std::uint64_t EveryByte = 0x0101010101010101;
        constexpr std::array<std::uint64_t, 4> ByteOfWeight{0, EveryByte, 2 * EveryByte, 3 * EveryByte};
        const auto fifth = hn::BitCast(Bytes, hn::Set(hn::Full256<std::uint32_t>(), valueAt<std::uint32_t>(block + 2)));
        const auto bit = hn::BitCast(Bytes, hn::Set(hn::Full256<std::uint64_t>(), 0x8040201008040201));
        const auto isClear =
            (hn::TableLookupBytes(fifth, vectorAt(Bytes, ByteOfWeight.data())) & bit) == hn::Zero(Bytes);
        return nibblesAt(block + 6) | hn::IfThenElseZero(isClear, hn::Set(Bytes, 0xF0));
    }
};

/// Any of them, once it has been unpacked to be used for many inputs.
struct UnpackedSmallBlock {
    static constexpr std::size_t Size = sizeof(SmallBlock);
    static FloatVector scale(const char* block) {
        return hn::Set(EightFloats, valueAt<float>(block + SmallBlock::Length));
    }
    static ByteVector values(const char* block) { return vectorAt(Bytes, block); }

    template <typename Block>
    static void write(const char* block, char* unpacked) {
        hn::StoreU(Block::values(block), Bytes, reinterpret_cast<std::uint8_t*>(unpacked));
        const float scale = hn::GetLane(Block::scale(block));
        std::memcpy(unpacked + SmallBlock::Length, &scale, sizeof scale);
    }
};

/// A large block has 256 weights, in groups of 16. Each is scale * its group's factor * its unsigned value, less
/// scaleOfOffsets * its group's offset. The groups are in the order of LargeBlock::sums.
struct Factors {
    FloatVector scale, scaleOfOffsets;
    ShortVector ofGroups, offsets;
};

HWY_INLINE ShortVector evenThenOdd(hn::Vec128<std::int8_t> groups) {
    constexpr std::array<std::int8_t, 16> Order{0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15};
    return hn::PromoteTo(Shorts, hn::TableLookupBytes(groups, vectorAt(hn::Full128<std::int8_t>(), Order.data())));
}

/// Of Q4_K and Q5_K. Twelve bytes hold a factor and an offset of six bits for each 32 weights.
HWY_INLINE Factors sixBitFactorsAt(const char* block) {
    const auto [a, b, rest] = valueAt<std::array<std::uint32_t, 3>>(block + 4);
    const auto widened = [](std::uint32_t firstFour, std::uint32_t lowBits) {
        const std::uint64_t lastFour = (lowBits & 0x0F0F0F0FU) | ((firstFour >> 2U) & 0x30303030U);
        const auto twice = hn::Set(hn::Full128<std::uint64_t>(), (firstFour & 0x3F3F3F3FU) | (lastFour << 32U));
        return hn::PromoteTo(Shorts, hn::BitCast(hn::Full128<std::int8_t>(), twice));
    };
    return {halfAt(block), halfAt(block + 2), widened(a, rest), widened(b, rest >> 4U)};
}

struct Q2KBlock {
    static constexpr std::size_t Size = 84;
    static Factors factors(const char* block) {
        const ShortVector both = evenThenOdd(vectorAt(hn::Full128<std::int8_t>(), block));
        const ShortVector nibble = hn::Set(Shorts, 15);
        return {halfAt(block + 80), halfAt(block + 82), both & nibble, hn::ShiftRight<4>(both) & nibble};
    }
    static ByteVector values(const char* block, std::ptrdiff_t part) {
        return bitsOf(vectorAt(Bytes, block + 16 + part / 4 * 32), static_cast<int>(part % 4 * 2), 2);
    }
};

struct Q3KBlock {
    static constexpr std::size_t Size = 110;
    static Factors factors(const char* block) {
        const auto [a, b, high] = valueAt<std::array<std::uint32_t, 3>>(block + 96);
        const auto joined = [](std::uint32_t low, std::uint32_t top) {
            return (low & 0x0F0F0F0FU) | ((top & 0x03030303U) << 4U);
        };
        const std::array words{joined(a, high), joined(b, high >> 2U), joined(a >> 4U, high >> 4U),
                               joined(b >> 4U, high >> 6U)};
        const ShortVector groups =
            evenThenOdd(vectorAt(hn::Full128<std::int8_t>(), words.data())) - hn::Set(Shorts, 32);
        return {halfAt(block + 108), halfAt(block + 108), groups, hn::ShiftLeft<2>(groups)};
    }
    static ByteVector values(const char* block, std::ptrdiff_t part) {
        return bitsOf(vectorAt(Bytes, block + 32 + part / 4 * 32), static_cast<int>(part % 4 * 2), 2) |
               bitsOf(vectorAt(Bytes, block), static_cast<int>(part), 1, 2);
    }
};

struct Q4KBlock {
    static constexpr std::size_t Size = 144;
    static Factors factors(const char* block) { return sixBitFactorsAt(block); }
    static ByteVector values(const char* block, std::ptrdiff_t part) {
        return bitsOf(vectorAt(Bytes, block + 16 + part / 2 * 32), static_cast<int>(part % 2 * 4), 4);
    }
};

struct Q5KBlock {
    static constexpr std::size_t Size = 176;
    static Factors factors(const char* block) { return sixBitFactorsAt(block); }
    static ByteVector values(const char* block, std::ptrdiff_t part) {
        return Q4KBlock::values(block + 32, part) | bitsOf(vectorAt(Bytes, block + 16), static_cast<int>(part), 1, 4);
    }
};

struct Q6KBlock {
    static constexpr std::size_t Size = 210;
    static Factors factors(const char* block) {
        const ShortVector groups = evenThenOdd(vectorAt(hn::Full128<std::int8_t>(), block + 192));
        return {halfAt(block + 208), halfAt(block + 208), groups, hn::ShiftLeft<5>(groups)};
    }
    static ByteVector values(const char* block, std::ptrdiff_t part) {
        return bitsOf(vectorAt(Bytes, block + part / 4 * 64 + part % 2 * 32), static_cast<int>(part % 4 / 2 * 4), 4) |
               bitsOf(vectorAt(Bytes, block + 128 + part / 4 * 32), static_cast<int>(part % 4 * 2), 2, 4);
    }
};

struct UnpackedLargeBlock {
    static constexpr std::ptrdiff_t Parts = 8;
    static constexpr std::size_t Size = LargeBlock::Length + sizeof(Factors);
    static Factors factors(const char* block) {
        const char* at = block + LargeBlock::Length;
        return {vectorAt(EightFloats, at), vectorAt(EightFloats, at + 32), vectorAt(Shorts, at + 64),
                vectorAt(Shorts, at + 96)};
    }
    static ByteVector values(const char* block, std::ptrdiff_t part) { return vectorAt(Bytes, block + part * 32); }

    template <typename Block>
    static void write(const char* block, char* unpacked) {
        _Pragma("GCC unroll 8") for (std::ptrdiff_t part = 0; part < Parts; ++part)
            hn::StoreU(Block::values(block, part), Bytes, reinterpret_cast<std::uint8_t*>(unpacked + part * 32));
        const Factors factors = Block::factors(block);
        std::memcpy(unpacked + LargeBlock::Length, &factors, sizeof factors);
    }
};

} // namespace neartie::preload::invariant::HWY_NAMESPACE
