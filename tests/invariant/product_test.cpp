#include "operands.h"

#include "invariant/operators/matrix_product.h"

#include <map>

namespace neartie::preload::invariant::test {
namespace {

/// A block of weights: its length, its size, and where it has a float16.
struct Layout {
    std::size_t length, size;
    std::vector<std::size_t> halves;
};

const Layout& layoutOf(Format format) {
    using enum Format;
    static const std::map<Format, Layout> all{
        {F32, {1, 4, {}}},          {F16, {1, 2, {0}}},         {BF16, {1, 2, {}}},          {Q8_0, {32, 34, {0}}},
        {Q4_0, {32, 18, {0}}},      {Q5_0, {32, 22, {0}}},      {Q2_K, {256, 84, {80, 82}}}, {Q3_K, {256, 110, {108}}},
        {Q4_K, {256, 144, {0, 2}}}, {Q5_K, {256, 176, {0, 2}}}, {Q6_K, {256, 210, {208}}}};
    return all.at(format);
}

/// One matrix of random weights for each expert.
struct Weights {
    Weights(Random& random, Format kind, std::size_t experts)
        : format(kind), length(layoutOf(kind).length * between(random, 1, isQuantised(kind) ? 5 : 200)),
          rows(between(random, 1, 70)) {
        const Layout& layout = layoutOf(format);
        bytes.resize(experts * rows * length / layout.length * layout.size);
        std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
        for (std::size_t at = 0; at < bytes.size(); at += layout.size) {
            const std::uint16_t half = randomHalf(random);
            for (const std::size_t offset : layout.halves)
                std::memcpy(&bytes[at + offset], &half, sizeof half);
            // A bfloat16 is the upper half of a float.
            auto single = std::bit_cast<std::array<char, 4>>(fromHalf(half));
            if (layout.halves.empty())
                std::copy_n(single.end() - layout.size, layout.size, &bytes[at]);
            std::fill_n(single.begin(), format == Format::BF16 ? 2 : 0, 0);
            values.push_back(std::bit_cast<float>(single));
        }
        tensor = tensorOf(bytes, format, {length, rows, experts});
    }

    Format format;
    std::size_t length, rows;
    std::vector<char> bytes;
    std::vector<float> values; ///< Unless they are quantised.
    Tensor tensor{};
};

/// With `choices`, each input goes through two experts.
std::vector<float> productOf(const Workshop& workshop, Tensor weights, std::vector<float> inputs, std::size_t threads,
                             std::vector<std::int32_t> choices = {}) {
    const auto length = static_cast<std::size_t>(weights.ne[0]), rows = static_cast<std::size_t>(weights.ne[1]);
    const std::size_t count = inputs.size() / length;
    std::vector<float> outputs(rows * std::max(count, choices.size()), NAN);
    using Shape = std::array<std::size_t, 3>;
    Tensor given = tensorOf(inputs, Format::F32, choices.empty() ? Shape{length, count, 1} : Shape{length, 1, count});
    Tensor chosen = tensorOf(choices, Format::F32, {2, count, 1});
    Tensor node = tensorOf(outputs, Format::F32, choices.empty() ? Shape{rows, count, 1} : Shape{rows, 2, count});
    node.src = {&weights, &given, choices.empty() ? nullptr : &chosen};
    MatrixProduct product(workshop);
    product.reserveFor(node);
    computeOnThreads(product, node, threads);
    return outputs;
}

std::vector<float> rowAt(const std::vector<float>& all, std::size_t index, std::size_t length) {
    const auto row = std::span(all).subspan(index * length, length);
    return {row.begin(), row.end()};
}

Format anyFormat(Random& random, Format last = Format::Q6_K) {
    return static_cast<Format>(between(random, 0, static_cast<std::size_t>(last)));
}

TEST(InvariantProduct, GivesARowTheBitsThatItHasAloneInAnyCompanyAndOnAnyThreads) {
    forEachSeed(150, [](const Workshop& workshop, Random& random) {
        const Weights weights(random, anyFormat(random), 1);
        const std::size_t count = between(random, 2, random() % 4 == 0 ? 300 : 20);
        const std::vector<float> inputs = randomFloats(random, count * weights.length);
        const std::vector<float> together = productOf(workshop, weights.tensor, inputs, between(random, 1, 4));
        ASSERT_TRUE(std::ranges::all_of(together, [](float value) { return std::isfinite(value); }));
        for (std::size_t row = 0; row < count; ++row)
            ASSERT_TRUE(haveSameBits(rowAt(together, row, weights.rows),
                                     productOf(workshop, weights.tensor, rowAt(inputs, row, weights.length), 1)))
                << "row " << row << " of " << count << ", format " << static_cast<int>(weights.format);
    });
}

TEST(InvariantProduct, GivesARowTheBitsOfItsExpertsWhateverTheOtherRowsChoose) {
    forEachSeed(60, [](const Workshop& workshop, Random& random) {
        constexpr std::size_t Experts = 5;
        const Weights weights(random, anyFormat(random), Experts);
        const std::size_t count = between(random, 1, 30);
        const std::vector<float> inputs = randomFloats(random, count * weights.length);
        std::vector<std::int32_t> choices(2 * count);
        std::ranges::generate(choices, [&] { return static_cast<std::int32_t>(random() % Experts); });
        const std::vector<float> together = productOf(workshop, weights.tensor, inputs, between(random, 1, 4), choices);
        for (std::size_t choice = 0; choice < choices.size(); ++choice) {
            Tensor expert = weights.tensor;
            expert.data = rowOf(weights.tensor, 0, choices[choice]);
            expert.ne[2] = 1;
            ASSERT_TRUE(haveSameBits(rowAt(together, choice, weights.rows),
                                     productOf(workshop, expert, rowAt(inputs, choice / 2, weights.length), 1)));
        }
    });
}

// The tests on real servers check the quantised formats against ggml's own reading of them.
TEST(InvariantProduct, OfFloatsIsWithinRoundingOfFloat64) {
    forEachSeed(60, [](const Workshop& workshop, Random& random) {
        const Weights weights(random, anyFormat(random, Format::BF16), 1);
        const std::vector<float> input = randomFloats(random, weights.length);
        const std::vector<float> results = productOf(workshop, weights.tensor, input, 2);
        for (std::size_t row = 0; row < weights.rows; ++row) {
            double exact = 0, size = 0;
            for (std::size_t at = 0; at < weights.length; ++at) {
                const double term = static_cast<double>(weights.values[row * weights.length + at]) * input[at];
                exact += term;
                size += std::abs(term);
            }
            ASSERT_NEAR(results[row], exact, 3e-7 * size);
        }
    });
}

} // namespace
} // namespace neartie::preload::invariant::test
