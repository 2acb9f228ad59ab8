#pragma once

// Tensors and threads as ggml would give them to an operator, made without ggml.

#include "invariant/operators/workshop.h"

#include <gtest/gtest.h>

#include <barrier>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <thread>

namespace neartie::preload::invariant::test {

using Random = std::mt19937;

inline std::size_t between(Random& random, std::size_t least, std::size_t most) {
    return least + random() % (most - least + 1);
}

/// A float16 between 1/16 and 2 in size.
inline std::uint16_t randomHalf(Random& random) {
    return (random() & 0x83FFU) | (between(random, 11, 15) << 10U);
}

/// For normal numbers, zero and infinity.
inline float fromHalf(std::uint16_t bits) {
    const int exponent = static_cast<int>((bits >> 10U) & 31U);
    const float size = exponent == 0    ? 0
                       : exponent == 31 ? INFINITY
                                        : std::ldexp(static_cast<float>(1024 + (bits & 1023U)), exponent - 25);
    return (bits & 0x8000U) != 0 ? -size : size;
}

inline std::vector<float> randomFloats(Random& random, std::size_t count) {
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return std::normal_distribution<float>()(random); });
    return values;
}

inline bool haveSameBits(std::span<const float> a, std::span<const float> b) {
    return std::ranges::equal(std::as_bytes(a), std::as_bytes(b));
}

/// Its types are numbered as Format is.
inline Workshop workshopOf(const Kernels& kernels) {
    Workshop workshop{kernels};
    for (int format = 0; format <= static_cast<int>(Format::Q6_K); ++format)
        workshop.types.push_back({static_cast<Format>(format)});
    workshop.types[static_cast<int>(Format::F16)].toFloats = [](const void* row, float* floats, std::int64_t length) {
        std::ranges::transform(std::span(static_cast<const std::uint16_t*>(row), length), floats, fromHalf);
    };
    return workshop;
}

/// Its rows follow each other with no gap.
template <typename Element>
Tensor tensorOf(std::vector<Element>& data, Format format, std::array<std::size_t, 3> shape) {
    const std::size_t size = data.size() * sizeof(Element);
    Tensor tensor{.type = static_cast<int>(format),
                  .ne = {1, 1, 1, 1},
                  .nb = {sizeof(Element), size / shape[2] / shape[1], size / shape[2], size},
                  .data = data.data()};
    std::ranges::copy(shape, tensor.ne.begin());
    return tensor;
}

template <typename Operator>
void computeOnThreads(Operator& computer, const Tensor& node, std::size_t count) {
    std::barrier<> barrier(static_cast<std::ptrdiff_t>(count));
    const auto wait = [](void* pool) { static_cast<std::barrier<>*>(pool)->arrive_and_wait(); };
    std::vector<std::jthread> others;
    for (std::size_t index = 1; index < count; ++index)
        others.emplace_back([&, index] { computer.compute(node, {index, count, wait, &barrier}); });
    computer.compute(node, {0, count, wait, &barrier});
}

/// Checks a property for so many seeds, with each set of kernels that this CPU can run.
template <typename Property>
void forEachSeed(unsigned seeds, Property property) {
    if (kernelsOfThisCpu().empty())
        GTEST_SKIP() << "SKIPPED: the invariant kernels need a CPU with AVX2";
    for (const Kernels* kernels : kernelsOfThisCpu()) {
        for (unsigned seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
            SCOPED_TRACE(std::string(kernels->name) + ", seed " + std::to_string(seed));
            Random random(seed);
            property(workshopOf(*kernels), random);
        }
    }
}

} // namespace neartie::preload::invariant::test
