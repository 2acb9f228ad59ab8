#include "evidence/divergence.h"

#include "base/random.h"
#include "evidence/float_bits.h"
#include "model/scoring.h"
#include "support/payloads.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace neartie::test {
namespace {

using Distribution = std::vector<double>;
using Printing = double (*)(double);

double asFloat32(double value) {
    return static_cast<float>(value);
}

double asBf16(double value) {
    return roundedToBf16(static_cast<float>(value));
}

double withThreeDecimals(double value) {
    return std::round(value * 1000) / 1000;
}

Distribution softmaxOf(Distribution logits) {
    for (double& each : logits)
        each = std::exp(each);
    const double sum = std::accumulate(logits.begin(), logits.end(), 0.0);
    for (double& each : logits)
        each /= sum;
    return logits;
}

double exactKl(const Distribution& p, const Distribution& q) {
    return std::inner_product(p.begin(), p.end(), q.begin(), 0.0, std::plus(),
                              [](double a, double b) { return a * std::log(a / b); });
}

Divergence asServersShowIt(const Distribution& p, const Distribution& q, std::size_t k, Printing print) {
    const auto topOf = [&](const Distribution& distribution) {
        Top top;
        for (const double probability : distribution)
            top.emplace_back(top.size(), print(std::log(probability)));
        std::ranges::stable_sort(top, std::greater(), [&](const auto& entry) { return distribution[entry.first]; });
        top.resize(k);
        return payloadOf({top});
    };
    // A short list that rounds to only two values passes for placeholders, and bounds nothing.
    const std::vector<Divergence> found = divergencesOf(*topOf(p), *topOf(q));
    return found.empty() && k < 6 ? Divergence{.klAtMost = INFINITY} : found.at(0);
}

TEST(Kl, LiesBetweenItsBoundsHoweverTheListsAreCutAndRounded) {
    Random random(1, "distributions");
    for (int trial = 0; trial < 3000; ++trial) {
        const double spread = 1 + 12 * random.fraction();
        const double move = std::pow(10, -4 + 5 * random.fraction());
        Distribution logits(40);
        std::ranges::generate(logits, [&] { return spread * random.fraction(); });
        const Distribution p = softmaxOf(logits);
        for (double& each : logits)
            each += move * (random.fraction() - 0.5);
        const Distribution q = softmaxOf(logits);
        const Printing print = std::array{asFloat32, asBf16, withThreeDecimals}.at(trial % 3);
        const Divergence found = asServersShowIt(p, q, 3 + random.below(38), print);
        ASSERT_LE(found.kl, exactKl(p, q) * (1 + 1e-9)) << trial;
        // The upper bound is for a tail that moves no further than a nat, or than the listed tokens do.
        ASSERT_TRUE(move > 1 || found.klAtMost >= exactKl(p, q)) << trial;
        // With whole lists and no rounding, the bounds meet.
        const Divergence whole = asServersShowIt(p, q, p.size(), asFloat32);
        ASSERT_NEAR(whole.kl, exactKl(p, q), 1e-5 + 1e-3 * exactKl(p, q)) << trial;
    }
}

TEST(Kl, OfAnArmThatTurnsYesIntoNoIsForcedByTheMissingTokens) {
    const Distribution control{0.95, 0.001, 0.02, 0.015, 0.01, 0.004};
    const Distribution arm{0.001, 0.949, 0.021, 0.015, 0.01, 0.004};
    EXPECT_NEAR(asServersShowIt(control, arm, 5, asFloat32).kl, exactKl(control, arm), 0.01);
}

TEST(Kl, IsNotMadeOfTheRoundingOfLogprobs) {
    const Distribution control{0.5424, 0.3576, 0.06, 0.03, 0.009, 0.001};
    const Distribution arm{0.5414, 0.3586, 0.06, 0.03, 0.009, 0.001};
    const Divergence found = asServersShowIt(control, arm, 5, asBf16);
    EXPECT_LE(found.kl, exactKl(control, arm));
    EXPECT_GE(found.klAtMost, exactKl(control, arm));
}

TEST(TopToken, ChangesWhereAnExactTieArisesOrIsBrokenTheOtherWay) {
    const auto changedAtTie = [](const Top& a, const Top& b) {
        const Divergence found = divergencesOf(*payloadOf({a}), *payloadOf({b})).at(0);
        return !found.sameLikeliest && found.tied;
    };
    const Top tie{{1, -1.0}, {2, -1.0}, {3, -2.0}, {4, -3.0}};
    EXPECT_FALSE(changedAtTie(tie, tie));
    EXPECT_TRUE(changedAtTie(tie, {{2, -1.0}, {1, -1.0}, {3, -2.0}, {4, -3.0}}));
    EXPECT_TRUE(changedAtTie({{2, -0.9375}, {1, -1.0625}, {3, -2.0}, {4, -3.0}}, tie));
}

TEST(Scoring, ReadsANumberWhole) {
    for (const auto& [answer, right, wrong] : std::initializer_list<std::array<const char*, 3>>{
             {"It is 1/2.", "0.5", "2"},
             {"It is 1e3", "1000", "3"},
             {"10^5", "100000", "5"},
             {"10⁵", "100000", "10"},
             {"1.5 × 10^{-3}", "0.0015", "3"},
             {"$\\frac{3}{4}$", "3/4", "4"},
             {"1 1/2 cups", "1.5", "0.5"},
             {"It is 7,5", "7.5", "5"},
             {"It is 1250.5", "1250,5", "5"},
             {"1.250,5 euros", "1250.5", "5"},
             {"$1,250.50", "1250.5", "250.5"},
             {"12 m^2", "12", "2"},
             {"pages 3-4", "4", "-4"},
             {"from 1,2,3", "3", "123"},
             {"2 then 5", "5", "2"},
             {"-\\$2", "-2", "2"},
             {"-**2**", "-2", "2"},
             {"3**2", "9", "2"},
             {"2 million", "2000000", "2"},
             {"1 000 kg of CO2", "1000", "2"},
             {"9007199254740992", "9007199254740992", "9007199254740993"}}) {
        EXPECT_EQ(isRightAnswer(answer, right, ""), true) << answer;
        EXPECT_EQ(isRightAnswer(answer, wrong, ""), false) << answer;
    }
    for (const char* noNumber : {"at 3:45", "version 1.2.45", "on 1/2/45", "\\sqrt{45}", "\\frac{\\pi}{45}"})
        EXPECT_EQ(isRightAnswer(noNumber, "45", ""), false) << noNumber;
}

} // namespace
} // namespace neartie::test
