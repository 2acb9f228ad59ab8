#include "real/tiny_fixture.h"

#include "base/text.h"
#include "model/variations.h"
#include "search/map_run.h"
#include "support/llama_client.h"

#include <mutex>

namespace neartie::test {
namespace {

using testing::HasSubstr;

Arm invariant(Arm arm, const std::string& flags = {}) {
    return withSwitches(std::move(arm), splitCommand("invariant " + flags));
}

class Invariant : public TinyLlama {
protected:
    /// The arm with its weights in this type.
    static Arm quantised(Arm arm, const std::string& type) {
        const Path from = arm.command[2];
        arm.command[2] += "." + type + ".gguf";
        const Path tool = Path(arm.command[0]).replace_filename("llama-quantize");
        EXPECT_EQ(Program(from.parent_path(), {tool, "--pure", from, arm.command[2], type, "1"}).wait().status, 0);
        return arm;
    }

    /// The tokens and logprobs of one prompt, which is longer than a split of attention. Its end repeats, so that there
    /// is something to draft.
    static std::string answerOf(const LlamaClient& server, bool mayUseCache) {
        Json prompt = tokenIds(150, 1);
        for (std::size_t index = 0; index < 30; ++index)
            prompt.push_back(Json(prompt[index]));
        return server.complete(prompt, 12, {{"n_probs", 3}, {"cache_prompt", mayUseCache}})
            .at("completion_probabilities")
            .dump();
    }

    static std::set<std::string> answersWhenBusy(const Arm& arm) {
        const LlamaClient server(arm);
        std::mutex mutex;
        std::set<std::string> answers;
        std::atomic<int> count = 0;
        server.amongNeighbours(16, 200, [&] {
            const std::string answer = answerOf(server, ++count % 3 != 0);
            const std::scoped_lock lock(mutex);
            answers.insert(answer);
        });
        return answers;
    }

    /// The busy server has the default slots, which share one cache.
    static void expectOneAnswer(const Arm& arm) {
        const std::string quiet = answerOf(LlamaClient(invariant(arm, "-np 1")), false);
        EXPECT_THAT(answersWhenBusy(invariant(arm, "-t 2 -ub 37 --poll 0")), testing::ElementsAre(quiet));
    }

    Program::Result refusalOf(const std::vector<std::string>& command) const {
        const Program::Result result =
            neartie(folder.path(), "invariant -- " + replaceAll(joinCommand(command), "{port}", "0"));
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr("cannot be made invariant, because"));
        return result;
    }
};

TEST_F(Invariant, IsNeededForTheseRequests) {
    EXPECT_GT(answersWhenBusy(quantised(tiny("wide", "-ub 37"), "F16")).size(), 1U);
}

class InvariantWeights : public Invariant, public testing::WithParamInterface<const char*> {};

TEST_P(InvariantWeights, GiveOneAnswerAndHaveNoBoundaryAndNoWrongKernel) {
    const Arm arm = quantised(tiny("wide"), GetParam());
    expectOneAnswer(arm);

    const Study study = briefly("repeat", {invariant(arm, "-ub 9 -c 256")});
    RunObserver nobody;
    const MapFindings map = analyseMap(*measureKernelMap(study, Measured(study).recording, Seconds(200), nobody, {}));
    EXPECT_TRUE(map.isWhole);
    EXPECT_FALSE(map.differs());
}

// The last two have no kernel of their own.
INSTANTIATE_TEST_SUITE_P(Every, InvariantWeights,
                         testing::Values("F16", "BF16", "Q8_0", "Q4_0", "Q5_0", "Q2_K", "Q3_K", "Q4_K", "Q5_K", "Q6_K",
                                         "Q4_1", "IQ4_NL"));

TEST_F(Invariant, HoldsForExperts) {
    expectOneAnswer(quantised(tiny("experts"), "Q4_0"));
}

TEST_F(Invariant, HoldsForSlidingWindows) {
    for (const char* family : {"window", "window-then-full", "per-layer-inputs"})
        expectOneAnswer(tiny(family));
}

TEST_F(Invariant, HoldsForAQuantisedCacheAndForSlotsWithCellsOfTheirOwn) {
    for (const char* flags : {"-ctk q8_0 -ctv q4_0", "-ctk f32 -ctv bf16", "-np 4"})
        expectOneAnswer(tiny("dense", flags));
}

TEST_F(Invariant, HoldsWhereTheServerWouldReuseCellsThatAreMissingShiftedOrAlike) {
    const auto expectCacheChangesNothing = [](const Arm& arm, const Json& first, const Json& again) {
        const LlamaClient server(invariant(arm));
        server.complete(first, 1);
        server.complete(tokenIds(200, 2), 1);
        const auto ask = [&](bool mayUseCache) {
            return server.complete(again, 2, {{"n_probs", 3}, {"cache_prompt", mayUseCache}, {"n_cache_reuse", 8}})
                .at("completion_probabilities");
        };
        const Json cached = ask(true);
        EXPECT_EQ(cached, ask(false)) << arm.name;
    };
    for (const char* flags : {"", "-np 1", "-np 1 --swa-full"})
        expectCacheChangesNothing(tiny("window", flags), tokenIds(300, 1), tokenIds(295, 1));
    Json withGap = tokenIds(300, 1);
    withGap.erase(withGap.begin() + 100, withGap.begin() + 150);
    expectCacheChangesNothing(tiny("dense", "-np 1"), tokenIds(300, 1), withGap);
    const Json oneToken = std::vector(150, 500);
    expectCacheChangesNothing(tiny("dense", "-np 1 -ctk q4_0 --rope-scaling linear --rope-scale 32"), oneToken,
                              oneToken);
}

TEST_F(Invariant, HoldsForBeginningsOfOnePromptInASharedSlidingWindow) {
    const LlamaClient server(invariant(tiny("per-layer-inputs", "-ub 32")));
    const auto ask = [&](int number, bool mayUseCache) {
        return server
            .complete(tokenIds(40 + number * 37 % 12 * 20, 1), 4, {{"n_probs", 3}, {"cache_prompt", mayUseCache}})
            .at("completion_probabilities");
    };
    std::vector<Json> alone;
    while (alone.size() < 12)
        alone.push_back(ask(static_cast<int>(alone.size()), false));
    std::atomic<int> count = 0;
    server.amongNeighbours(100, 200, [&] {
        const int number = ++count * 5 % 12;
        EXPECT_EQ(ask(number, true), alone[number]);
    });
}

TEST_F(Invariant, OutlivesARequestThatSamplesOnTheBackend) {
    const LlamaClient server(invariant(tiny("dense")));
    for (const double temperature : {0.0, 0.8})
        EXPECT_EQ(server.complete(" w1", 3, {{"backend_sampling", true}, {"temperature", temperature}})
                      .at("tokens_predicted"),
                  3);
}

TEST_F(Invariant, HoldsForEmbeddings) {
    const LlamaClient server(invariant(tiny("dense", "--embeddings --pooling mean")));
    const auto embed = [&] { return server.post("/v1/embeddings", {{"input", tokenIds(70, 1)}}).at("data"); };
    const Json alone = embed();
    server.amongNeighbours(
        30, 100, [&] { EXPECT_EQ(embed(), alone); }, "/v1/embeddings");
}

TEST_F(Invariant, RefusesWhatItCannotHoldToThePromise) {
    EXPECT_THAT(refusalOf(tiny("dense", "-fa off").command).err, HasSubstr("flash attention is off"));
    for (const std::string pooling : {"mean", "last"})
        EXPECT_THAT(refusalOf(tiny("dense", "--embeddings -np 2 --pooling " + pooling).command).err,
                    HasSubstr("Add -kvu"));
    EXPECT_THAT(refusalOf(tiny("window", "-ctxcp 4").command).err, HasSubstr("Leave out --ctx-checkpoints"));
    EXPECT_THAT(refusalOf(tiny("hybrid-conv").command).err, HasSubstr("the operator SSM_CONV"));
    EXPECT_THAT(refusalOf({"env", "true"}).err, HasSubstr("env does not load ggml"));
    EXPECT_THAT(refusalOf({"/sbin/ldconfig", "--version"}).err, HasSubstr("linked statically"));
    EXPECT_THAT(refusalOf({sourceFolder() / "run"}).err, HasSubstr("is a script"));
    EXPECT_THAT(refusalOf({"su", "--version"}).err, HasSubstr("other privileges"));
}

TEST_F(Invariant, RefusesLayersOnADevice) {
    const char* driver = std::getenv("NEARTIE_VULKAN_DRIVER");
    if (driver == nullptr)
        GTEST_SKIP() << "SKIPPED: fetch a software Vulkan device with tools/get-vulkan-device";
    Arm arm = invariant(tiny("dense", "-ngl 99 --fit off"));
    arm.env = {{"VK_ICD_FILENAMES", driver}, {"GGML_VK_VISIBLE_DEVICES", "0"}};
    EXPECT_THAT([&] { const LlamaClient server(arm); },
                testing::ThrowsMessage<Error>(HasSubstr("it computes on Vulkan0")));
}

TEST_F(Invariant, IsTheCureThatAnInvestigationConfirms) {
    Study study = briefly("width", {tiny("dense", "-c 4096")}, 8);
    study.probes = {"repeat", "width", "cache"};
    const Measured run(study, investigating({.width = 4, .promptTokens = 0, .answerTokens = 8, .idleSeconds = 0}));
    const Trial cure = run.findings.cure.value();
    EXPECT_TRUE(run.recording.study.arms[cure.arm].invariant) << verdictOf(run.text);
    EXPECT_TRUE(cure.curesAll() && cure.confirmed && cure.keepsBatch);
    EXPECT_EQ(cure.keepsCache, Witness::Shown);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("`neartie invariant -- " + study.arms[0].command[0] + " -m "));
    EXPECT_THAT(verdictOf(run.text), testing::Not(HasSubstr("{port}")));
}

TEST_F(RealLlama, GivesTheSameTokensWithAndWithoutSpeculationOnInvariantKernels) {
    const std::string prompt =
        "Copy this three times: The quick brown fox jumps over the lazy dog. The quick brown fox";
    const auto answerOf = [&](const std::string& flags) {
        return LlamaClient(invariant(llama(flags))).complete(prompt, 48, {{"n_probs", 1}});
    };
    const Json plain = answerOf({}).at("completion_probabilities");
    const Json drafted = answerOf("--spec-type ngram-simple --spec-ngram-simple-size-n 2 --spec-ngram-simple-size-m 4");
    EXPECT_GT(drafted.at("timings").value("draft_n_accepted", 0), 0);
    for (std::size_t index = 0; const Json& token : drafted.at("completion_probabilities")) {
        // The server gives no logprobs for a step with drafts.
        EXPECT_EQ(token.at("id"), plain.at(index).at("id"));
        EXPECT_TRUE(token.at("top_logprobs").empty() || token == plain.at(index)) << index;
        ++index;
    }
}

} // namespace
} // namespace neartie::test
