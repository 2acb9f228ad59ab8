#include "real/llama_fixture.h"

namespace neartie::test {
namespace {

TEST_F(RealLlama, AShortInvestigationNamesWidthAndCache) {
    Study study = feynman({llama("")});
    study.probes = {"repeat", "width", "cache"};
    study.request.maxTokens = 8;
    // A limit of tokens ends it after the causes are found, however busy the machine is.
    const Measured run(study,
                       investigating({.width = 4, .promptTokens = 0, .answerTokens = 8, .generatedTokens = 600}));
    EXPECT_THAT(run.arm().causes, testing::ElementsAre("width", "cache")) << verdictOf(run.text);
}

TEST_F(RealLlama, TheAvx2BuildIsCuredByTheFlagThatItsMapGives) {
    const char* server = std::getenv("NEARTIE_AVX2_LLAMA_SERVER");
    if (server == nullptr)
        GTEST_SKIP() << "SKIPPED: set NEARTIE_AVX2_LLAMA_SERVER, or use ./run engines";
    Study study = feynman({llama("")});
    std::tie(study.arms[0].command[0], study.arms[0].command[2]) = std::pair(server, std::getenv("NEARTIE_Q4_MODEL"));
    study.probes.clear();
    const Measured run(study, investigating());
    std::cout << verdictOf(run.text) << "\n";
    const Trial cure = run.findings.cure.value();
    EXPECT_TRUE(cure.curesAll() && cure.confirmed && cure.keepsBatch);
    EXPECT_EQ(cure.keepsCache, Witness::Shown);
}

TEST_F(LongRealLlama, InvestigationNamesWidthAndCacheAndCuresBoth) {
    Study study = feynman({llama("")});
    study.probes.clear();
    const Measured run(study, investigating());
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
