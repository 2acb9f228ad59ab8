#include "real/llama_fixture.h"

namespace neartie::test {
namespace {

TEST_F(LongRealLlama, QualityIsZeroForATwinAndGrowsWithTheChange) {
    Study study = feynman({llama("-fa on"), llama("-fa on"), llama("-fa off"), llama("-fa on -ctk q4_0 -ctv q4_0")});
    study.arms[1].name = "twin";
    study.probes = {"quality"};
    study.rounds = 1;
    study.request.maxTokens = 16;
    const Measured run(study);
    const auto klOf = [&](std::size_t index) {
        return run.findings.comparisons.at(index).quality.value().shift.value().kl.value;
    };
    EXPECT_EQ(run.findings.comparisons[0].verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.findings.comparisons[1].verdict, Verdict::Differs);
    EXPECT_EQ(run.findings.comparisons[2].verdict, Verdict::Differs);
    EXPECT_EQ(klOf(0), 0);
    EXPECT_GT(klOf(1), 0);
    EXPECT_GT(klOf(2), 5 * klOf(1));
    EXPECT_EQ(run.findings.comparisons.at(0).verdict, Verdict::NoDifferenceSeen) << verdictOf(run.text);
}

} // namespace
} // namespace neartie::test
