#include "base/clock.h"
#include "engines/engine.h"
#include "hosts/local_server.h"
#include "model/variations.h"
#include "real/tiny_fixture.h"
#include "real/traced.h"
#include "search/map_run.h"
#include "support/measure.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

/// Ollama with four slots and an empty store of models in `home`.
Arm ollamaIn(const Path& home) {
    Arm arm{.name = "ollama",
            .command = {std::getenv("NEARTIE_OLLAMA"), "serve"},
            .env = findEngine("ollama")->launchTemplate.env};
    arm.env.insert(
        {{"HOME", home}, {"OLLAMA_MODELS", home / "models"}, {"OLLAMA_NO_CLOUD", "1"}, {"OLLAMA_NUM_PARALLEL", "4"}});
    return arm;
}

/// Ollama takes a model in only through a running server.
void importModel(const Arm& arm, const Path& folder, const std::string& model) {
    writeFile(folder / "Modelfile", "FROM " + model + "\n");
    const LocalServer server({.command = arm.command, .env = arm.env, .cwd = folder}, [](const std::string&) {});
    while (server.listener() != Server::Listener::Ours && !server.ended())
        sleepFor(Seconds(0.05), {});
    LaunchSpec create{.command = {arm.command[0], "create", "model"}, .env = arm.env, .cwd = folder};
    create.env["OLLAMA_HOST"] = "127.0.0.1:" + std::to_string(server.port());
    const LocalServer client(create, [](const std::string&) {});
    while (!client.ended())
        sleepFor(Seconds(0.05), {});
    ASSERT_EQ(client.ended(), "exited with status 0");
}

using TinyOllama = TinyLlama;

// With several slots, Ollama's graph has a node that is named as if it pooled embeddings, though it does not.
TEST_F(TinyOllama, RepeatsInABatchOnlyOnTheInvariantKernels) {
    if (std::getenv("NEARTIE_OLLAMA") == nullptr)
        GTEST_SKIP() << "SKIPPED: set NEARTIE_OLLAMA, or fetch it with tools/get-ollama";
    const Arm arm = ollamaIn(folder.path());
    ASSERT_NO_FATAL_FAILURE(importModel(arm, folder.path(), tinyModel("dense")));
    // The tiny model answers so fast that copies can miss each other on a busy machine, so there are several rounds.
    // Longer answers would not do: the model may repeat one token, and Ollama cuts an answer after 31 in a row.
    Study study = briefly("width", {arm}, 30);
    study.rounds = 4;
    study.probes = {"repeat", "width", "cache"};
    study.request.extra = R"({"options":{"num_thread":1}})";
    study.arms.push_back(withSwitches(arm, splitCommand("invariant")));
    study.arms[1].name = "invariant";
    const Measured run(study);
    EXPECT_TRUE(run.findings.arms[0].differsUnder(probe::Width)) << run.story();
    EXPECT_EQ(run.findings.arms[1].failed, 0U) << run.story(1);
    EXPECT_GT(run.cell("width", 3, 1).widthReached, 1) << "copies that took turns would repeat on any kernels";
    for (const std::string& name : study.probes)
        EXPECT_FALSE(run.findings.arms[1].differsUnder(name)) << run.story(1);
}

TEST(RealOllama, RepeatsAloneAndAcrossStartsAndACachedReadDrifts) {
    const char* model = std::getenv("NEARTIE_F16_MODEL");
    if (std::getenv("NEARTIE_OLLAMA") == nullptr || model == nullptr)
        GTEST_SKIP() << "SKIPPED: set NEARTIE_OLLAMA and NEARTIE_F16_MODEL, or use ./run engines";
    const TemporaryFolder home;
    const Arm arm = ollamaIn(home.path());
    ASSERT_NO_FATAL_FAILURE(importModel(arm, home.path(), model));

    Study study = quickStudy(arm);
    study.probes = {"repeat", "width", "cache", "restart"};
    study.starts = 2;
    study.rounds = 1;
    study.cache.prefixTokens = 24;
    study.prompts = {{.text = "Once upon a time, in a small village by the sea, there lived"}};
    study.request = {.maxTokens = 12, .chat = false, .extra = R"({"options":{"num_thread":1,"num_ctx":512}})"};
    const Measured run(study);
    std::cout << verdictOf(run.text) << "\n";
    for (const std::string& name : study.probes)
        std::cout << name << ": " << run.summary(name) << "\n";
    ASSERT_TRUE(run.findings.complete);
    EXPECT_EQ(run.recording.starts.front().engine, "ollama");
    EXPECT_EQ(run.arm().evidence, Grade::Bits);
    EXPECT_EQ(run.arm().failed, 0U);
    EXPECT_EQ(run.probe("repeat").verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.probe("restart").verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.probe("cache").verdict, Verdict::Differs);
    EXPECT_EQ(run.probe("width").verdict, Verdict::Differs);
    for (const char* cause : {"cache", "width"}) {
        const Traced traced(study, run, cause);
        ASSERT_TRUE(traced.found.origin) << cause;
        EXPECT_NE(traced.found.origin->rows[0], traced.found.origin->rows[1]);
    }

    RunObserver nobody;
    const KernelMapPtr map = measureKernelMap(study, run.recording, Seconds(300), nobody, {});
    const MapFindings found = analyseMap(*map);
    std::cout << textOfMap(*map, found).headline << "\n";
    EXPECT_TRUE(found.isWhole);
    EXPECT_EQ(found.rowsUnderEveryBoundary(), 1U);

    study.arms[0].invariant = true;
    study.probes = {"repeat", "width", "neighbours", "cache"};
    const Measured invariant(study);
    EXPECT_EQ(invariant.findings.verdict, Verdict::NoDifferenceSeen) << invariant.story();
}

} // namespace
} // namespace neartie::test
