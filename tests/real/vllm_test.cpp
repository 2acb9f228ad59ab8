#include "model/command_line.h"
#include "real/traced.h"
#include "support/measure.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

// Whether width or the cache moves the low bits depends on the CPU's kernels.
TEST(RealVllm, RepeatsAloneHitsItsCacheAndScoresForcedTokens) {
    const char* python = std::getenv("NEARTIE_VLLM_PYTHON");
    const char* models = std::getenv("NEARTIE_MODELS");
    if (python == nullptr || models == nullptr)
        GTEST_SKIP() << "SKIPPED: set NEARTIE_VLLM_PYTHON and NEARTIE_MODELS, or use ./run engines";
    Arm arm{.name = "vllm",
            .command = splitCommand("python -m vllm.entrypoints.openai.api_server --host 127.0.0.1 --port {port} "
                                    "--model smollm2 --dtype float32 --max-model-len 1024 "
                                    "--enforce-eager --generation-config vllm --enable-prompt-tokens-details"),
            .env = {{"VLLM_NO_USAGE_STATS", "1"},
                    {"VLLM_CPU_KVCACHE_SPACE", "1"},
                    {"VLLM_HOST_IP", "127.0.0.1"},
                    {"GLOO_SOCKET_IFNAME", "lo"}},
            .cwd = models};
    arm.command[0] = python;
    Study study = quickStudy(arm);
    study.probes = {"repeat", "width", "cache", "forced"};
    study.rounds = 1;
    study.widths = {1, 3};
    study.request = {.maxTokens = 8};
    const Measured run(study);
    std::cout << verdictOf(run.text) << "\n";
    ASSERT_TRUE(run.findings.complete);
    for (const std::string& name : study.probes)
        std::cout << name << ": " << run.summary(name) << "\n";
    EXPECT_EQ(run.recording.starts.front().engine, "vllm");
    EXPECT_EQ(run.arm().evidence, Grade::Bits);
    EXPECT_EQ(run.arm().failed, 0U);
    EXPECT_EQ(run.probe("repeat").verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.cell("width", 3).textChanged.count, 0U);
    // On a CPU, vLLM caches blocks of 128 tokens, so only the read with a long shared prefix can hit.
    EXPECT_GE(run.probe("cache").condition.rounds.value().count, 1U);
    ASSERT_TRUE(run.arm().forced());
    EXPECT_EQ(run.arm().forced()->positionsAlone, 8U);
    EXPECT_LT(run.arm().forced()->driftAlone, 1e-3);
    const Payload& first = run.recording.payloadOf(AnswerId{0});
    EXPECT_TRUE(first.hasIds());
    EXPECT_FALSE(first.bytes(first.top(0).back()).empty());

    const Traced traced(study, run);
    EXPECT_TRUE(traced.found.wasRead());
    EXPECT_EQ(traced.found.origin.has_value(), traced.found.answersDiffer);
}

} // namespace
} // namespace neartie::test
