#include "real/llama_fixture.h"

namespace neartie::test {
namespace {

TEST_F(LongRealLlama, WidthAndTheCacheAreNamedAndForcingGivesNoDriftAlone) {
    Study study = feynman({llama("")});
    study.probes = {"repeat", "width", "neighbours", "cache", "history", "restart", "forced"};
    study.starts = 2;
    study.rounds = 2;
    const Measured run(study);
    EXPECT_THAT(run.arm().causes, testing::ElementsAre("width", "cache"));
    for (const char* cleared : {"repeat", "restart", "history"})
        EXPECT_EQ(run.probe(cleared).verdict, Verdict::NoDifferenceSeen) << run.summary(cleared);
    EXPECT_TRUE(run.arm().forks.kinds.contains(ForkKind::NearTie));
    EXPECT_FALSE(run.arm().forks.kinds.contains(ForkKind::Suspicious));
    ASSERT_TRUE(run.arm().forced());
    EXPECT_EQ(run.arm().forced()->driftAlone, 0.0);
    EXPECT_EQ(run.arm().forced()->flips.of, 2 * 40U);
}

} // namespace
} // namespace neartie::test
