#include "real/llama_fixture.h"

#include "model/filler.h"

namespace neartie::test {
namespace {

TEST_F(RealLlama, TwoBuildsEachRepeatAndDisagreeOnALongPrompt) {
    const char* older = std::getenv("NEARTIE_OLD_LLAMA_SERVER");
    if (older == nullptr)
        GTEST_SKIP() << "SKIPPED: set NEARTIE_OLD_LLAMA_SERVER, or use ./run engines";
    Study study = feynman({llama(""), llama("")});
    study.arms[1].name = "older";
    study.arms[1].command[0] = older;
    study.probes = {"repeat", "forced"};
    study.rounds = 1;
    study.widths = {1};
    study.prompts = {{.text = fillerText(300, 1) + "\nTell me about Richard Feynman"}};
    study.request.maxTokens = 10;
    const Measured run(study);
    std::cout << verdictOf(run.text) << "\n";
    for (const std::size_t arm : {0, 1}) {
        EXPECT_EQ(run.arm(arm).evidence, Grade::Bits);
        EXPECT_EQ(run.arm(arm).failed, 0U);
        EXPECT_EQ(run.probe("repeat", arm).verdict, Verdict::NoDifferenceSeen);
        EXPECT_EQ(run.probe("forced", arm).verdict, Verdict::NoDifferenceSeen);
    }
    EXPECT_EQ(run.findings.comparisons.at(0).verdict, Verdict::Differs);
}

} // namespace
} // namespace neartie::test
