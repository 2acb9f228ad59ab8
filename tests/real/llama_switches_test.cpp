#include "real/llama_fixture.h"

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

TEST_F(RealLlama, InvestigationNamesWidthAndCacheAndCuresBoth) {
    Study study = feynman({llama("")});
    study.probes.clear();
    const Measured run(study, investigating());
    std::cout << run.text.headline << " " << run.text.detail << "\n";
    EXPECT_THAT(run.arm().causes, testing::IsSupersetOf({"width", "cache"}));
    const Investigation& found = run.findings.investigation.value();
    ASSERT_FALSE(found.cases.empty());
    EXPECT_EQ(found.cases.front().shape.width, 2);
    EXPECT_GT(found.cases.front().reproduced.count, 0U);
    ASSERT_TRUE(found.cure);
    EXPECT_TRUE(found.trials[*found.cure].curesAll());
    EXPECT_TRUE(found.trials[*found.cure].confirmed);
}

} // namespace
} // namespace neartie::test
