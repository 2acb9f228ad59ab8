#include "model/command_line.h"
#include "support/measure.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

TEST(RealDecisio, RepeatsUnlessItsLayoutMakesTogetherAnotherPrompt) {
    const char* python = std::getenv("NEARTIE_DECISIO_PYTHON");
    if (python == nullptr)
        GTEST_SKIP() << "SKIPPED: set NEARTIE_DECISIO_PYTHON; docs/engines.md has the command that fetches it";
    Study study{
        .name = "decisio", .starts = 2, .rounds = 1, .prompts = {defaultDecision()}, .cache = {.prefixTokens = 8}};
    for (const std::string layout : {"plain", "header"}) {
        Arm arm{.name = layout,
                .command = splitCommand(
                    "-m decisio.serve.vllm_engine --backend hf --model HuggingFaceTB/SmolLM2-135M-Instruct "
                    "--host 127.0.0.1 --port {port} --layout " +
                    layout),
                .env = {{"OMP_NUM_THREADS", "1"}},
                .compare = false};
        arm.command.insert(arm.command.begin(), python);
        study.arms.push_back(std::move(arm));
    }
    const Measured run(study);
    EXPECT_EQ(run.arm(0).verdict, Verdict::NoDifferenceSeen) << run.story(0);
    EXPECT_EQ(run.arm(0).evidence, Grade::Bits);
    EXPECT_EQ(run.probe("restart").verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.probe("cache").condition.witness, Witness::Unknown);
    EXPECT_THAT(verdictOf(run.text), testing::HasSubstr("different prompts"));
}

} // namespace
} // namespace neartie::test
