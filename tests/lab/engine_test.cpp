// Drives the batch step by step, so that no test here depends on when a request arrives.
#include "lab/engine/batch.h"
#include "support/paths.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace neartie::lab {
namespace {

using Predictions = std::vector<Prediction>;
using Factors = std::set<std::string>;

const Weights& labWeights() {
    static const Weights weights = Weights::fromBytes(readFile(test::sourceFolder() / "resources/lab/model.bin"));
    return weights;
}

const Tokenizer& labTokenizer() {
    static const Tokenizer tokenizer(labWeights().words);
    return tokenizer;
}

Generation asking(const std::string& question, bool warm = false) {
    return {.prompt = labTokenizer().encode("User: " + question + "\nAssistant:", true),
            .maxTokens = 48,
            .topLogprobs = 5,
            .reusePrefix = warm,
            .sampling = {.temperature = 0}};
}

Generation keeper(bool warm = false) {
    return asking("Tell me about the lighthouse keeper", warm);
}

Generation rivers() {
    return asking("Remember the code word QUARTZ-4821 and list ten rivers.");
}

/// The answer to the first of these, which all begin in one step.
Predictions answerOf(Batch& batch, const std::vector<Generation>& generations) {
    for (const Generation& generation : generations)
        batch.admit(generation);
    Predictions answer;
    while (batch.running() > 0)
        for (const StepOutput& output : batch.step())
            if (output.slot == 0)
                answer.push_back(output.prediction);
    return answer;
}

Predictions freshAnswer(const std::vector<Generation>& generations, const Mechanisms& mechanisms = {}) {
    Batch batch(labWeights(), mechanisms, generations.size());
    return answerOf(batch, generations);
}

std::vector<int> bitsOf(const Predictions& answer) {
    std::vector<int> bits;
    for (const Prediction& prediction : answer) {
        bits.push_back(prediction.chosen.token);
        for (const Scored& each : prediction.top)
            bits.insert(bits.end(), {each.token, std::bit_cast<int>(each.logprob)});
    }
    return bits;
}

std::string spell(const Predictions& answer) {
    std::string text;
    for (const Prediction& prediction : answer)
        text += labTokenizer().piece(prediction.chosen.token);
    return text;
}

float marginOf(const Prediction& prediction) {
    return prediction.top[0].logprob - prediction.top[1].logprob;
}

/// Changes one thing at a time, and names those that changed a bit.
Factors factorsThatMove(const Mechanisms& mechanisms) {
    Batch batch(labWeights(), mechanisms, 4);
    const auto bits = [&](const std::vector<Generation>& generations) { return bitsOf(answerOf(batch, generations)); };
    const auto first = bits({keeper()});
    const auto solo = bits({keeper()});
    for (int repeat = 0; repeat < 8; ++repeat)
        if (bits({keeper()}) != solo)
            return {"repeat"};
    Factors factors;
    const auto note = [&](const char* factor, bool moved) {
        if (moved)
            factors.insert(factor);
    };
    note("warm-up", first != solo);
    const auto copies = bits({keeper(), keeper(), keeper()});
    note("width", copies != solo);
    note("neighbours", bits({keeper(), rivers(), asking("Hi")}) != copies);
    note("cache", bits({keeper(true)}) != solo);
    bits({rivers()});
    note("history", bits({keeper()}) != solo);
    note("lasting harm", bits({keeper()}) != solo);
    return factors;
}

TEST(LabMechanisms, EachMovesOnlyItsOwnFactor) {
    EXPECT_EQ(factorsThatMove({.batchInvariant = true}), Factors{});
    EXPECT_EQ(factorsThatMove({}), Factors{"width"});
    EXPECT_EQ(factorsThatMove({.batchInvariant = true, .attentionSplit = true}), Factors{"neighbours"});
    EXPECT_EQ(factorsThatMove({.batchInvariant = true, .cacheF16 = true}), Factors{"cache"});
    EXPECT_EQ(factorsThatMove({.batchInvariant = true, .tunedKernel = 7}), Factors{});
    EXPECT_EQ(factorsThatMove({.batchInvariant = true, .timedShare = true}), Factors{"repeat"});
    EXPECT_EQ(factorsThatMove({.batchInvariant = true, .timedShare = true, .fixedShare = 0.5}), Factors{});
    EXPECT_EQ(factorsThatMove({.batchInvariant = true, .slowFirstRequest = true}), Factors{"warm-up"});
    EXPECT_EQ(factorsThatMove({.batchInvariant = true, .staleSlot = true}), Factors{"history"});
    EXPECT_EQ(factorsThatMove({.batchInvariant = true, .bf16Logits = true}), Factors{});
}

TEST(LabMechanisms, WidthHidesNoOther) {
    EXPECT_EQ(factorsThatMove({.attentionSplit = true, .cacheF16 = true, .slowFirstRequest = true, .staleSlot = true}),
              (Factors{"width", "neighbours", "cache", "warm-up", "history"}));
}

TEST(LabMechanisms, WidthForksTheTextAtANearTie) {
    const Predictions solo = freshAnswer({keeper()});
    for (std::size_t width = 2; width <= 8; ++width) {
        SCOPED_TRACE(width);
        const Predictions wide = freshAnswer(std::vector(width, keeper()));
        std::size_t fork = 0;
        float drift = 0;
        for (; fork < solo.size() && solo[fork].chosen.token == wide[fork].chosen.token; ++fork)
            drift = std::max(drift, std::abs(marginOf(solo[fork]) - marginOf(wide[fork])));
        ASSERT_THAT(fork, testing::AllOf(testing::Ge(8U), testing::Lt(solo.size())));
        EXPECT_THAT(drift, testing::AllOf(testing::Gt(0.001), testing::Lt(0.1)));
        EXPECT_LT(marginOf(solo[fork]) + marginOf(wide[fork]), 0.1);
    }
}

TEST(LabMechanisms, EveryTunedKernelHasItsOwnBits) {
    std::set<std::vector<int>> states;
    for (std::size_t kernel = 0; kernel < labWeights().hidden.inputs; ++kernel)
        states.insert(bitsOf(freshAnswer({keeper()}, {.tunedKernel = kernel})));
    EXPECT_EQ(states.size(), labWeights().hidden.inputs);
}

TEST(LabMechanisms, TimingPicksManyKernelsAndManyShares) {
    std::set<std::size_t> kernels;
    std::set<std::vector<int>> states;
    for (int trial = 0; trial < 60; ++trial) {
        kernels.insert(fastestKernel(labWeights()));
        states.insert(bitsOf(freshAnswer({keeper()}, {.timedShare = true})));
    }
    EXPECT_GE(kernels.size(), 20U);
    EXPECT_GE(states.size(), 12U);
}

TEST(LabMechanisms, AStaleSlotReplacesAConfidentToken) {
    Batch batch(labWeights(), {.staleSlot = true}, 1);
    const Predictions clean = answerOf(batch, {keeper()});
    answerOf(batch, {rivers()});
    EXPECT_THAT(spell(answerOf(batch, {keeper()})), testing::StartsWith(" Rivers begin"));
    EXPECT_THAT(spell(clean), testing::StartsWith(" The old keeper"));
    EXPECT_GT(marginOf(clean[0]), 2.5);
}

TEST(LabMechanisms, Bf16LogitsPutMarginsOnAGrid) {
    const auto onGrid = [](const Prediction& each) { return std::abs(std::remainder(marginOf(each), 0x1p-9F)) < 4e-6; };
    EXPECT_GE(std::ranges::count_if(freshAnswer({keeper()}, {.bf16Logits = true}), onGrid), 40);
    EXPECT_LT(std::ranges::count_if(freshAnswer({keeper()}), onGrid), 8);
}

TEST(LabBatch, AnInvariantAnswerSurvivesLateArrivalAnotherSlotAndAPartialHit) {
    const Predictions solo = freshAnswer({keeper()});
    Batch batch(labWeights(), {.batchInvariant = true}, 2);
    answerOf(batch, {asking("Tell me about Richard Feynman")});
    batch.admit(rivers());
    batch.step();
    ASSERT_EQ(batch.admit(keeper(true)), 1U);
    Predictions late;
    while (batch.running() > 0) {
        const StepOutput output = batch.step().back();
        EXPECT_THAT(output.reusedTokens, testing::AllOf(testing::Gt(3U), testing::Lt(keeper().prompt.size() - 1)));
        late.push_back(output.prediction);
    }
    EXPECT_EQ(bitsOf(late), bitsOf(solo));
}

TEST(LabBatch, TheCacheCoversGeneratedTokens) {
    Batch batch(labWeights(), {}, 1);
    const Predictions whole = answerOf(batch, {keeper()});
    Generation resumed = keeper(true);
    for (std::size_t position = 0; position < 20; ++position)
        resumed.prompt.push_back(whole[position].chosen.token);
    batch.admit(resumed);
    const StepOutput output = batch.step().front();
    EXPECT_EQ(output.reusedTokens, resumed.prompt.size() - 1);
    EXPECT_EQ(bitsOf({output.prediction}), bitsOf({whole[20]}));
}

TEST(LabCache, DropsTheLeastRecentlyUsed) {
    PrefixCache cache(Precision::F32, 4);
    const auto held = [&](Token token) { return cache.find(Tokens{token, token}).size() / RowSize; };
    cache.store(Tokens{1, 1}, Floats(2 * RowSize));
    cache.store(Tokens{2, 2}, Floats(2 * RowSize));
    EXPECT_EQ(held(1), 2U);
    cache.store(Tokens{3, 3}, Floats(2 * RowSize));
    EXPECT_EQ(held(2), 0U);
    EXPECT_EQ(held(1), 2U);
    EXPECT_EQ(held(3), 2U);
}

TEST(LabKernels, RoundToNearestEven) {
    Floats values{1 + 0x1p-8F, 1 + 0x3p-8F, -0.1F, 0x3p-25F};
    Floats halves = values;
    roundTo(Precision::Bf16, values);
    roundTo(Precision::F16, halves);
    EXPECT_EQ(values, (Floats{1, 1 + 0x1p-6F, -0.10009765625F, 0x3p-25F}));
    EXPECT_EQ(halves, (Floats{1 + 0x1p-8F, 1 + 0x3p-8F, -0.0999755859375F, 0x1p-23F}));
}

TEST(LabModel, AnyPromptIsSpelledExactlyAndAnswered) {
    std::string filler;
    for (int count = 0; count < 120; ++count)
        filler += "lorem ipsum dolor sit amet ";
    for (const std::string& text : {std::string("😀 naïve\xff"), std::string("int main() {\n\treturn 0; }"), filler}) {
        EXPECT_EQ(labTokenizer().decode(labTokenizer().encode(text, true)), text);
        EXPECT_THAT(spell(freshAnswer({asking(text)})), testing::StartsWith(" I am a very small model, and I only"));
    }
}

TEST(LabSampler, FollowsTheSeedAndThePenalty) {
    const auto text = [](const Sampling& sampling) {
        Generation generation = keeper();
        generation.sampling = sampling;
        return spell(freshAnswer({generation}));
    };
    EXPECT_EQ(text({.temperature = 1, .seed = 11}), text({.temperature = 1, .seed = 11}));
    EXPECT_NE(text({.temperature = 1, .seed = 11}), text({.temperature = 1, .seed = 12}));
    EXPECT_NE(text({.temperature = 0, .repeatPenalty = 1.1F}), text({.temperature = 0}));
}

} // namespace
} // namespace neartie::lab
