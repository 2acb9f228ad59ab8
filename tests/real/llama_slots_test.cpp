#include "real/llama_fixture.h"

namespace neartie::test {
namespace {

TEST_F(LongRealLlama, SlotsThatShareABatchDifferAndOneSlotTakesTurns) {
    const Measured run(feynman({llama(""), llama("-np 4"), llama("-np 1")}));
    ASSERT_TRUE(run.findings.complete) << verdictOf(run.text);
    for (const std::size_t arm : {0, 1, 2}) {
        EXPECT_EQ(run.arm(arm).evidence, Grade::Bits);
        EXPECT_EQ(run.arm(arm).failed, 0U);
        EXPECT_EQ(run.cell("repeat", 1, arm).states, 1U);
        EXPECT_EQ(run.probe("repeat", arm).condition.witness, Witness::Shown);
    }
    EXPECT_GT(run.cell("width", 4, 0).states, 1U);
    EXPECT_GT(run.cell("width", 4, 0).textChanged.count, 0U);
    EXPECT_THAT(run.arm(0).causes, testing::ElementsAre("width"));
    // With -np 4 only some rounds differ, and this study has too few to exclude chance every time.
    EXPECT_THAT(run.probe("width", 1).status, testing::AnyOf(FactorStatus::Cause, FactorStatus::Suspect));
    EXPECT_THAT(run.arm(1).causes, testing::IsSubsetOf({"width"})) << run.story(1);
    EXPECT_EQ(run.cell("width", 4, 2).states, 1U);
    EXPECT_EQ(run.cell("width", 4, 2).widthReached, 1);
    EXPECT_THAT(verdictOf(run.text), testing::ContainsRegex("In “-np 1”: [^\n]*served one at a time"));
}

} // namespace
} // namespace neartie::test
