// What a client of a real llama-server gets, where Neartie's own neutral requests would get something steadier.
#include "real/llama_fixture.h"

namespace neartie::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(LongRealLlama, ASamplerThatDrawsAtTemperatureZeroIsNamed) {
    Study study = feynman({llama("-np 1 --xtc-probability 0.5")});
    study.probes = {"repeat"};
    study.request.maxTokens = 24;
    const Measured run(study);
    EXPECT_THAT(run.arm().causes, ElementsAre("sampler")) << run.story();
    EXPECT_THAT(verdictOf(run.text), HasSubstr("xtc_probability"));
}

TEST_F(LongRealLlama, ADefaultPenaltyKeepsTwoArmsFromMatching) {
    Study study = feynman({llama("-np 1"), llama("-np 1 --repeat-penalty 1.5")});
    study.probes = {"repeat"};
    study.request.maxTokens = 24;
    const Measured run(study);
    EXPECT_EQ(run.arm(0).verdict, Verdict::NoDifferenceSeen) << run.story(0);
    EXPECT_EQ(run.arm(1).verdict, Verdict::NoDifferenceSeen) << run.story(1);
    EXPECT_EQ(run.findings.comparisons.at(0).verdict, Verdict::Differs);
}

} // namespace
} // namespace neartie::test
