#pragma once

// The two steps of attention that follow the dot products with the keys.
//
// Queries that share a tile may see different cells. A cell that a query does not see has a share of exactly 0, and
// adding that changes no bit of a sum that runs through the cells in their order.

#include "vectors.h"

#include <hwy/contrib/math/math-inl.h>

#include <cmath>

namespace neartie::preload::invariant::HWY_NAMESPACE {

/// What lies this far below the highest score gets no share. Much smaller shares would make subnormal products, which
/// are slow.
inline constexpr float FarthestScore = -60;

HWY_INLINE hn::Vec<Floats> shareOf(hn::Vec<Floats> belowHighest) {
    const auto farthest = hn::Set(Floats(), FarthestScore);
    return hn::IfThenZeroElse(belowHighest < farthest, hn::Exp(Floats(), hn::Max(farthest, belowHighest)));
}

inline void toShares(float* products, std::size_t count, const Scoring& scoring, RunningSoftmax& softmax) {
    const Floats tag;
    auto highest = hn::Set(tag, softmax.highest);
    for (std::size_t at = 0; at < count; at += Lanes) {
        auto scores = hn::LoadU(tag, products + at) * hn::Set(tag, scoring.scale);
        if (scoring.cap != 0)
            scores = hn::Set(tag, scoring.cap) * hn::Tanh(tag, scores / hn::Set(tag, scoring.cap));
        if (scoring.bias != nullptr)
            scores = hn::MulAdd(hn::LoadU(tag, scoring.bias + at), hn::Set(tag, scoring.slope), scores);
        if (at + Lanes > count)
            scores = hn::IfThenElse(hn::FirstN(tag, count - at), scores, hn::Set(tag, -INFINITY));
        highest = hn::Max(highest, scores);
        hn::StoreU(scores, tag, products + at);
    }
    highest = hn::MaxOfLanes(tag, highest);
    for (std::size_t at = 0; at < count; at += Lanes)
        hn::StoreU(shareOf(hn::LoadU(tag, products + at) - highest), tag, products + at);
    const float now = hn::GetLane(highest);
    softmax.correction = now == softmax.highest ? 1 : hn::GetLane(shareOf(hn::Set(tag, softmax.highest - now)));
    softmax.highest = now;
}

/// For `Vectors` vectors of the outputs, from index `at` on.
template <typename Stored, std::size_t Queries, std::size_t Vectors, typename Tag>
HWY_INLINE void addWeightedPart(Tag tag, const WeightedSum& sum, std::size_t firstQuery, std::size_t at) {
    constexpr std::size_t Width = hn::MaxLanes(Tag());
    std::array<std::array<hn::Vec<Tag>, Vectors>, Queries> sums;
    std::array<const float*, Queries> shares;
    _Pragma("GCC unroll 4") for (std::size_t query = 0; query < Queries; ++query) {
        shares[query] = sum.shares[firstQuery + query];
        _Pragma("GCC unroll 4") for (std::size_t vector = 0; vector < Vectors; ++vector) sums[query][vector] =
            hn::Zero(tag);
    }
    for (std::size_t cell = 0; cell < sum.values.size(); ++cell) {
        std::array<hn::Vec<Tag>, Queries> share;
        _Pragma("GCC unroll 4") for (std::size_t query = 0; query < Queries; ++query) share[query] =
            hn::Set(tag, shares[query][cell]);
        _Pragma("GCC unroll 4") for (std::size_t vector = 0; vector < Vectors; ++vector) {
            const auto values = floatsAt<Stored>(tag, sum.values[cell], at + vector * Width);
            _Pragma("GCC unroll 4") for (std::size_t query = 0; query < Queries; ++query) sums[query][vector] =
                hn::MulAdd(values, share[query], sums[query][vector]);
        }
    }
    _Pragma("GCC unroll 4") for (std::size_t query = 0; query < Queries; ++query) {
        const auto correction = hn::Set(tag, sum.softmax[firstQuery + query].correction);
        _Pragma("GCC unroll 4") for (std::size_t vector = 0; vector < Vectors; ++vector) {
            float* const place = sum.outputs[firstQuery + query] + at + vector * Width;
            hn::StoreU(hn::MulAdd(hn::LoadU(tag, place), correction, sums[query][vector]), tag, place);
        }
    }
}

template <typename Stored, std::size_t Queries>
HWY_NOINLINE void addWeightedTile(const WeightedSum& sum, std::size_t firstQuery) {
    constexpr std::size_t Vectors = 4;
    std::size_t at = 0;
    for (; at + Vectors * Lanes <= sum.length; at += Vectors * Lanes)
        addWeightedPart<Stored, Queries, Vectors>(Floats(), sum, firstQuery, at);
    for (const hn::Full256<float> eight; at + hn::MaxLanes(eight) <= sum.length; at += hn::MaxLanes(eight))
        addWeightedPart<Stored, Queries, 1>(eight, sum, firstQuery, at);

    std::array<float, Queries> totals{};
    for (std::size_t cell = 0; cell < sum.values.size(); ++cell)
        _Pragma("GCC unroll 4") for (std::size_t query = 0; query < Queries; ++query) totals[query] +=
            sum.shares[firstQuery + query][cell];
    for (std::size_t query = 0; query < Queries; ++query) {
        RunningSoftmax& softmax = sum.softmax[firstQuery + query];
        softmax.total = softmax.total * softmax.correction + totals[query];
    }
}

inline void addWeighted(const WeightedSum& sum) {
    withStoredType(sum.format, [&]<typename Stored>(Stored /*type*/) {
        inTiles(sum.outputs.size(),
                [&](std::size_t first, auto count) { addWeightedTile<Stored, count()>(sum, first); });
    });
}

} // namespace neartie::preload::invariant::HWY_NAMESPACE
