#include "real/llama_fixture.h"
#include "real/traced.h"

#include "support/cluster.h"

namespace neartie::test {
namespace {

TEST_F(LongRealLlama, HasTheSameCausesAndOriginOnANodeBehindSsh) {
    if (const std::string obstacle = Cluster::obstacle(); !obstacle.empty())
        GTEST_SKIP() << obstacle;
    const Cluster cluster;
    Study study = feynman({llama("")});
    study.arms[0].ssh = {"box"};
    study.arms[0].slurm.emplace();
    study.probes = {"repeat", "width", "cache"};
    study.widths = {3};
    // Two repetitions can leave as few as five solo answers, which is too few to tell width from chance.
    study.rounds = 3;
    study.request.maxTokens = 4;
    const Measured run(study);
    EXPECT_THAT(run.arm().causes, testing::ElementsAre("width", "cache")) << run.story();
    const Traced traced(study, run, "cache");
    EXPECT_EQ(traced.found.origin.value().op, "MUL_MAT");

    study.arms[0].invariant = true;
    study.rounds = 1;
    const Measured invariant(study);
    EXPECT_EQ(invariant.findings.verdict, Verdict::NoDifferenceSeen) << invariant.story();
    EXPECT_EQ(cluster.lastingLeftovers(), "");
}

} // namespace
} // namespace neartie::test
