#include "real/llama_fixture.h"

namespace neartie::test {
namespace {

TEST_F(RealLlama, InvestigationNamesWidthAndCacheAndCuresBoth) {
    Study study = feynman({llama("")});
    study.probes = {"repeat", "width", "cache"};
    study.request.maxTokens = 8;
    const Measured run(
        study, investigating({.width = 2, .promptTokens = 0, .answerTokens = 8, .requests = 10, .idleSeconds = 0}));
    std::cout << verdictOf(run.text) << "\n";
    EXPECT_THAT(run.arm().causes, testing::IsSupersetOf({"width", "cache"}));
    const Investigation& found = run.findings.investigation.value();
    ASSERT_FALSE(found.cases.empty());
    EXPECT_EQ(found.cases.front().shape.width, 2);
    EXPECT_GT(found.cases.front().reproduced.count, 0U);
    ASSERT_TRUE(run.findings.cure);
    EXPECT_TRUE(run.findings.cure->curesAll());
    EXPECT_TRUE(run.findings.cure->confirmed);
}

} // namespace
} // namespace neartie::test
