// Seeded simulations of whole studies: noise between starts, with and without a true effect.
#include "analysis/trials.h"
#include "base/random.h"
#include "stats/statistics.h"
#include "support/payloads.h"
#include "wording/wording.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace neartie::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

double normalDraw(Random& random) {
    const double radius = std::sqrt(-2 * std::log(1 - random.fraction()));
    return radius * std::cos(2 * std::numbers::pi * random.fraction());
}

PayloadPtr driftingAnswer(Random& random, double shift) {
    PayloadBuilder builder;
    for (int position = 0; position < 64; ++position)
        builder.addToken(position, "a", Logprob::exactly(static_cast<float>(-1 + 1e-3 * (shift + normalDraw(random)))));
    builder.appendText(std::string(64, 'a'));
    return std::move(builder).build();
}

/// Each of a few near-ties falls the other way with this chance.
PayloadPtr forkingText(Random& random, double chance) {
    std::string text;
    for (int tie = 0; tie < 6; ++tie)
        text += random.fraction() < chance ? "some words then B " : "some words then A ";
    return textOnly(text);
}

/// Every start repeats its own answer to each prompt.
Recording simulated(int starts, int prompts, const std::function<PayloadPtr(int arm)>& answerOf, int arms = 2) {
    Recording recording{.study = {.probes = {"repeat"}, .starts = starts}, .status = Status::Finished};
    recording.study.prompts.resize(prompts, {.text = "p"});
    recording.study.arms.resize(arms, {.command = {"serve"}});
    for (const StartId start : IdRange<StartId>(starts * arms)) {
        recording.starts.push_back(
            {.arm = ArmId{start % arms}, .pass = start / arms, .status = Status::Finished, .engine = "openai"});
        for (const PromptId prompt : recording.study.promptIds()) {
            const PayloadPtr payload = answerOf(start % arms);
            for (int copy = 0; copy < 2; ++copy) {
                const RoundId round = recording.rounds.nextId();
                recording.rounds.push_back({.start = start,
                                            .probe = "repeat",
                                            .step = step::Opening,
                                            .prompt = prompt,
                                            .answers = {recording.answers.nextId()}});
                recording.answers.push_back({{.outcome = Outcome::Whole, .payload = payload}, round, 0, prompt});
            }
        }
    }
    return recording;
}

Findings simulate(int starts, int prompts, const std::function<PayloadPtr(int arm)>& answerOf, int arms = 2) {
    return analyse(simulated(starts, prompts, answerOf, arms));
}

int timesItDiffers(int times, int prompts, const std::function<PayloadPtr(int arm)>& answerOf) {
    int count = 0;
    for (int time = 0; time < times; ++time)
        count += simulate(5, prompts, answerOf).comparisons[0].verdict == Verdict::Differs ? 1 : 0;
    testing::Test::RecordProperty("differs", count);
    return count;
}

TEST(Simulation, DriftWithNoEffectRarelyDiffers) {
    Random random(1);
    EXPECT_LE(timesItDiffers(1000, 1, [&](int) { return driftingAnswer(random, 0); }), 70);
}

TEST(Simulation, TextWithNoEffectRarelyDiffers) {
    Random random(2);
    EXPECT_LE(timesItDiffers(1000, 3, [&](int) { return forkingText(random, 0.2); }), 70);
}

TEST(Simulation, AShiftOfOneDeviationIsFound) {
    Random random(3);
    EXPECT_GE(timesItDiffers(1000, 1, [&](int arm) { return driftingAnswer(random, arm); }), 950);
}

TEST(Simulation, AChangeIsFoundFromTextAlone) {
    Random random(4);
    EXPECT_GE(timesItDiffers(100, 6, [&](int arm) { return forkingText(random, arm == 0 ? 0.1 : 0.9); }), 95);
}

/// Drifts as ever, but from token 20 on it may say something that the other's top-k does not have.
PayloadPtr driftingAndForking(Random& random, double shift, bool forks) {
    PayloadBuilder builder;
    for (int position = 0; position < 64; ++position) {
        const bool other = forks && position >= 20;
        builder.addToken(position + (other ? 100 : 0), other ? "b" : "a",
                         Logprob::exactly(static_cast<float>(-1 + 1e-3 * (shift + normalDraw(random)))));
        builder.appendText(other ? "b" : "a");
    }
    return std::move(builder).build();
}

TEST(Simulation, AnotherTextIsFoundThoughTheDriftBeforeItIsAllNoise) {
    Random random(7);
    const auto answerOf = [&](int arm) { return driftingAndForking(random, 0, arm == 1); };
    EXPECT_EQ(timesItDiffers(50, 1, answerOf), 50);
    const Findings findings = simulate(4, 1, answerOf);
    EXPECT_EQ(findings.comparisons[0].verdict, Verdict::Differs);
    EXPECT_EQ(findings.comparisons[0].effect->measure, Distance::Text);
    EXPECT_EQ(findings.clearestPair->position, 20U);
    const PayloadPtr steady = driftingAndForking(random, 0, false);
    EXPECT_EQ(simulate(5, 1, [&](int arm) { return arm == 0 ? steady : answerOf(arm); }).comparisons[0].effect->noise,
              Noise::More);
}

TEST(Simulation, ForksByChanceNeitherRaiseAlarmsNorHideAShift) {
    Random random(8);
    EXPECT_LE(timesItDiffers(1000, 1, [&](int) { return driftingAndForking(random, 0, random.fraction() < 0.4); }), 70);
    EXPECT_GE(
        timesItDiffers(200, 1, [&](int arm) { return driftingAndForking(random, 2 * arm, random.fraction() < 0.4); }),
        190);
}

TEST(Simulation, TooFewStartsAreInconclusiveAndSayHowManyAreNeeded) {
    Random random(5);
    const auto farApart = [&](int arm) { return driftingAnswer(random, 100.0 * arm); };
    const Recording ofTwo = simulated(2, 1, farApart);
    const ArmComparison two = analyse(ofTwo).comparisons[0];
    EXPECT_EQ(two.verdict, Verdict::Inconclusive);
    EXPECT_NEAR(*two.p, 1.0 / 3, 1e-9);
    EXPECT_EQ(two.startsNeeded, 4);
    EXPECT_THAT(textOf(ofTwo, analyse(ofTwo), two).summary, HasSubstr("4 starts per arm"));
    EXPECT_NEAR(*simulate(4, 1, farApart).comparisons[0].p, 2.0 / 70, 1e-9);
    const ArmComparison shared = simulate(4, 1, farApart, 3).comparisons[0];
    EXPECT_EQ(shared.verdict, Verdict::Inconclusive);
    EXPECT_EQ(shared.startsNeeded, 5);
}

TEST(Simulation, TellsTheEffectFromTheNoise) {
    Random random(6);
    const EffectSize shifted =
        *simulate(5, 1, [&](int arm) { return driftingAnswer(random, 10.0 * arm); }).comparisons[0].effect;
    const double noise = 1e-3 * 2 / std::sqrt(std::numbers::pi);
    EXPECT_NEAR(shifted.controlNoise, noise, 0.2e-3);
    EXPECT_NEAR(shifted.effect, 10e-3 - noise, 0.3e-3);
    EXPECT_GT(shifted.bound, shifted.effect);
    const PayloadPtr steady = driftingAnswer(random, 0);
    const Findings cured = simulate(5, 1, [&](int arm) { return arm == 0 ? driftingAnswer(random, 0) : steady; });
    EXPECT_EQ(cured.comparisons[0].effect->noise, Noise::Less);
}

TEST(Simulation, NoiseThatHidesEverythingIsNoPass) {
    char letter = 'a';
    EXPECT_EQ(simulate(5, 1, [&](int) { return textOnly(std::string(9, letter++)); }).comparisons[0].verdict,
              Verdict::Inconclusive);
}

TEST(Statistics, MatchKnownValues) {
    EXPECT_THAT(holm(std::vector{0.04, 0.01, 0.03}),
                ElementsAre(testing::DoubleEq(0.06), testing::DoubleEq(0.03), testing::DoubleEq(0.06)));
    EXPECT_NEAR(wilson(4, 50).low, 0.0315, 1e-4);
    EXPECT_NEAR(rateRuledOut(5), 0.4507, 1e-4);
    EXPECT_LT(std::pow(1 - 4.0 / 50, attemptsToConfirm({4, 50})), 0.01);
}

} // namespace
} // namespace neartie::test
