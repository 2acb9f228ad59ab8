#include "real/llama_fixture.h"

#include "search/isolate.h"
#include "wording/isolation_text.h"

namespace neartie::test {
namespace {

TEST_F(RealLlama, TellsSwitchesThatChangeBitsFromOneThatDoesNot) {
    Study study = feynman({llama("-fa on"), llama("-fa on"), llama("-fa off"), llama("-fa on -ctk q8_0 -ctv q8_0")});
    study.arms[1].name = "twin";
    study.probes = {"repeat"};
    study.rounds = 1;
    study.request.maxTokens = 16;
    const Measured run(study);
    EXPECT_EQ(run.findings.comparisons[0].verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.findings.comparisons[1].verdict, Verdict::Differs);
    EXPECT_EQ(run.findings.comparisons[2].verdict, Verdict::Differs);
}

TEST_F(RealLlama, IsolateFindsACureForWidthThatKeepsTheBatch) {
    Study study = feynman({llama("")});
    study.request.maxTokens = 12;
    const TemporaryFolder folder;
    IsolateObserver nobody;
    const Isolation found = isolate(study, {{"-np 4", "-nocb", "-fa off", "--no-repack"}, folder / "r"}, nobody, {});
    ASSERT_TRUE(found.switches) << describe(found);
    // Which others are needed depends on the CPU's kernels. The unified cache must go on any.
    EXPECT_THAT(*found.switches, testing::Contains("-np 4"));
    EXPECT_FALSE(found.serialises);
    std::cout << describe(found) << "\n";
}

} // namespace
} // namespace neartie::test
