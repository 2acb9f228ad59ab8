// Drives the batch step by step, so that no test here depends on when a request arrives.
#include "lab/engine/admission.h"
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

bool movesAtOnce(const Predictions& left, const Predictions& right) {
    return bitsOf({left.front()}) != bitsOf({right.front()});
}

Generation keeperWith(const Sampling& sampling) {
    Generation generation = keeper();
    generation.sampling = sampling;
    return generation;
}

Generation keeperGiven(const Conditioning& conditioning, bool warm = false) {
    Generation generation = keeper(warm);
    generation.conditioning = conditioning;
    return generation;
}

Conditioning adapter(std::size_t id) {
    return {.adapters = {{id, 1.0F}}};
}

Conditioning image(std::string_view url) {
    return {.images = {hashImage(url)}};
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

TEST(LabMechanisms, OnlyItsOwnKindOfNeighbourMovesAGreedyRequest) {
    const std::map<NeighbourPath, Generation> neighbours{
        {NeighbourPath::Sampling, keeperWith({.temperature = 1})},
        {NeighbourPath::Seed, keeperWith({.temperature = 0, .seed = 7, .seedGiven = true})},
        {NeighbourPath::Penalty, keeperWith({.temperature = 0, .presencePenalty = 0.5F})},
        {NeighbourPath::Adapter, keeperGiven(adapter(0))}};
    const Predictions solo = freshAnswer({keeper()});
    for (const auto& [path, trigger] : neighbours) {
        SCOPED_TRACE(static_cast<int>(path));
        const Mechanisms mechanisms{.batchInvariant = true, .neighbourPath = path};
        for (const auto& [kind, neighbour] : neighbours)
            EXPECT_EQ(movesAtOnce(freshAnswer({keeper(), neighbour}, mechanisms), solo), kind == path);
        EXPECT_EQ(bitsOf(freshAnswer({trigger, trigger}, mechanisms)), bitsOf(freshAnswer({trigger})));
    }
}

TEST(LabMechanisms, APeriodicFaultStrikesOnlyItsPhase) {
    const Predictions solo = freshAnswer({keeper()});
    for (std::size_t request = 0; request < 6; ++request) {
        Generation generation = keeper();
        generation.request = request;
        EXPECT_EQ(movesAtOnce(freshAnswer({generation}, {.faultEvery = 3}), solo), request % 3 == 2);
        EXPECT_EQ(movesAtOnce(freshAnswer({generation}, {.faultEvery = 3, .faultPhase = 0}), solo), request % 3 == 0);
    }
}

TEST(LabMechanisms, EveryReplicaHasItsOwnBits) {
    std::set<std::vector<int>> states;
    Generation generation = keeper();
    generation.maxTokens = 1;
    for (; generation.replica < 64; ++generation.replica)
        states.insert(bitsOf(freshAnswer({generation})));
    EXPECT_EQ(states.size(), 64U);
}

TEST(LabMechanisms, WidthActsOnlyPastItsThresholds) {
    const Predictions solo = freshAnswer({keeper()});
    const auto firstMoved = [&](std::size_t width, const Mechanisms& mechanisms) {
        const Predictions wide = freshAnswer(std::vector(width, keeper()), mechanisms);
        std::size_t position = 0;
        while (position < solo.size() && bitsOf({wide[position]}) == bitsOf({solo[position]}))
            ++position;
        return position;
    };
    const std::size_t length = keeper().prompt.size();
    EXPECT_EQ(firstMoved(2, {.faultFromWidth = 3}), solo.size());
    EXPECT_EQ(firstMoved(2, {.faultFromPrompt = length + 1}), solo.size());
    EXPECT_EQ(firstMoved(3, {.faultFromWidth = 3, .faultFromPrompt = length}), 0U);
    EXPECT_EQ(firstMoved(3, {.faultFromWidth = 3, .faultFromPosition = 20}), 20U);
}

TEST(LabMechanisms, TheFormOfARequestCanChangeItsFirstToken) {
    Generation streamed = keeper();
    streamed.streamed = true;
    Generation bare = streamed;
    bare.topLogprobs = 0;
    const auto first = [](const Generation& generation, TextDependsOn form) {
        return freshAnswer({generation}, {.textDependsOn = form}).front().chosen.token;
    };
    const Token usual = first(keeper(), TextDependsOn::Nothing);
    EXPECT_NE(first(keeper(), TextDependsOn::Streaming), usual);
    EXPECT_EQ(first(bare, TextDependsOn::Streaming), usual);
    EXPECT_NE(first(bare, TextDependsOn::Logprobs), usual);
    EXPECT_EQ(first(keeper(), TextDependsOn::Logprobs), usual);
}

TEST(LabAdmission, OnlyEveryNthBacklogSharesABatch) {
    Admission admission(16, 3);
    // Each answer takes one step.
    const auto widestStep = [&](std::size_t waiting) {
        std::size_t widest = 0;
        while (waiting > 0) {
            const std::size_t admitted = std::min(waiting, admission.nextLimit(0, waiting));
            widest = std::max(widest, admitted);
            waiting -= admitted;
        }
        return widest;
    };
    for (int round = 1; round <= 6; ++round) {
        EXPECT_EQ(widestStep(8), round % 3 == 0 ? 8U : 1U);
        EXPECT_EQ(widestStep(1), 1U);
    }
}

TEST(LabCache, KeepsImagesAndAdaptersApartUnlessItIgnoresThem) {
    const auto check = [](const Conditioning& first, const Conditioning& second, CacheIgnores bug) {
        const Predictions firstAlone = freshAnswer({keeperGiven(first)});
        const Predictions secondAlone = freshAnswer({keeperGiven(second)});
        EXPECT_TRUE(movesAtOnce(firstAlone, secondAlone));
        for (const CacheIgnores ignores : {CacheIgnores::Nothing, CacheIgnores::Image, CacheIgnores::Adapter}) {
            Batch batch(labWeights(), {.cacheIgnores = ignores}, 1);
            answerOf(batch, {keeperGiven(first, true)});
            Generation warm = keeperGiven(second, true);
            EXPECT_EQ(bitsOf(answerOf(batch, {warm})), bitsOf(ignores == bug ? firstAlone : secondAlone));
            warm.cacheSalt = "fresh";
            EXPECT_EQ(bitsOf(answerOf(batch, {warm})), bitsOf(secondAlone));
            EXPECT_EQ(bitsOf(answerOf(batch, {keeperGiven(second)})), bitsOf(secondAlone));
        }
    };
    check(image("data:,red"), image("data:,blue"), CacheIgnores::Image);
    check(adapter(0), adapter(1), CacheIgnores::Adapter);
}

TEST(LabSampler, XtcVariesAGreedyText) {
    std::set<std::string> texts;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        Generation generation = keeperWith({.temperature = 0, .seed = seed, .xtcProbability = 0.5F});
        generation.maxTokens = 24;
        texts.insert(spell(freshAnswer({generation})));
    }
    EXPECT_GE(texts.size(), 11U);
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
    const auto held = [&](Token token) { return cache.find(Tokens{token, token}).rows.size() / RowSize; };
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
