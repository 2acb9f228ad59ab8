#include "real/llama_fixture.h"

namespace neartie::test {
namespace {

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
