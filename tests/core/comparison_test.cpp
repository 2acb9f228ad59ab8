#include "evidence/fork.h"
#include "store/packing.h"
#include "support/payloads.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

namespace neartie::test {
namespace {

TEST(Logprob, SpellingsOfOneFloat32AreEqual) {
    const Logprob widened = Logprob::fromPrinted(static_cast<double>(-0.26638845F));
    EXPECT_EQ(Logprob::fromPrinted(-0.26638845), widened);
    EXPECT_EQ(Logprob::fromPrinted(-0.266388446), widened);
}

TEST(Logprob, NumbersThatOnlyRoundToOneFloat32Differ) {
    EXPECT_NE(Logprob::fromPrinted(-0.1234567890123456), Logprob::fromPrinted(-0.1234567890123459));
    EXPECT_NE(Logprob::fromPrinted(-20.000001), Logprob::fromPrinted(-20.000002));
}

TEST(Logprob, AbsentZeroAndMinusZeroDiffer) {
    EXPECT_NE(Logprob::fromPrinted(0.0), Logprob::fromPrinted(-0.0));
    EXPECT_NE(Logprob::fromPrinted(0.0), Logprob::absent());
    EXPECT_NE(Logprob::null(), Logprob::absent());
}

TEST(Logprob, StandInsForMinusInfinityAreNoMeasurements) {
    EXPECT_FALSE(Logprob::fromPrinted(-9999.0).measured());
    EXPECT_FALSE(Logprob::fromPrinted(-3.4028234663852886e+38).measured());
    EXPECT_TRUE(Logprob::fromPrinted(0.0).measured());
}

TEST(Comparison, FindsTheMarksOfARealWarmRead) {
    const PayloadPtr cold = recordedReply("llamacpp_completion_cold.json").payload;
    const PayloadPtr warm = recordedReply("llamacpp_completion_warm.json").payload;
    const Comparison marks = compare(*cold, *warm);
    EXPECT_EQ(marks.relation, Relation::TokensDiffer);
    EXPECT_EQ(marks.firstBit, 0U);
    EXPECT_EQ(marks.fork, 33U);
    EXPECT_EQ(marks.positionsCompared, 34U);
    EXPECT_NEAR(*marks.maxDrift, 0.147, 0.001);
    const ForkJudgement fork = *judgeFork(*cold, *warm, {});
    EXPECT_NEAR(*fork.marginA, 0.133, 0.001);
    EXPECT_NEAR(*fork.marginB, 0.054, 0.001);
    EXPECT_EQ(fork.kind, ForkKind::NearTie);
}

TEST(Comparison, ATokenMissingFromTheOtherTopKGivesNoDrift) {
    const Comparison marks = compare(*payloadOf({{{1, -0.1}, {2, -3}}}), *payloadOf({{{7, -0.2}, {8, -3}}}));
    EXPECT_EQ(marks.fork, 0U);
    EXPECT_EQ(marks.positionsCompared, 0U);
    EXPECT_FALSE(marks.maxDrift);
}

TEST(Comparison, AShorterWholeAnswerForksWhereItEnds) {
    const PayloadPtr whole = payloadOf({{{1, -0.1}}, {{2, -0.1}}});
    const PayloadPtr prefix = payloadOf({{{1, -0.1}}}, "stop");
    EXPECT_EQ(compare(*whole, *prefix).fork, 1U);
    EXPECT_EQ(compare(*whole, *prefix, {.cut = true}).relation, Relation::CutShort);
}

TEST(Comparison, CountsTheFirstDifferenceInCharacters) {
    EXPECT_EQ(compare(*textOnly("né你好"), *textOnly("né你妈")).firstChar, 3U);
}

TEST(Comparison, HowAnAnswerEndedCounts) {
    EXPECT_TRUE(compare(*payloadOf({{{1, -0.1}}}, "stop"), *payloadOf({{{1, -0.1}}}, "length")).differs());
}

ForkKind kindOfFork(double drift, double marginA, double marginB, ForkContext context = {}) {
    const PayloadPtr a = payloadOf({{{1, -0.5}, {2, -2}}, {{3, -0.1}, {4, -0.1 - marginA}}});
    const PayloadPtr b = payloadOf({{{1, -0.5 - drift}, {2, -2}}, {{4, -0.1}, {3, -0.1 - marginB}}});
    return judgeFork(*a, *b, context)->kind;
}

TEST(Fork, TheSameMarginsAreJudgedByTheDriftAroundThem) {
    EXPECT_EQ(kindOfFork(0.3, 0.27, 0.07), ForkKind::NearTie);
    EXPECT_EQ(kindOfFork(1e-6, 0.27, 0.07), ForkKind::Suspicious);
    EXPECT_EQ(kindOfFork(0, 0.27, 0.07), ForkKind::Unknown);
    EXPECT_EQ(kindOfFork(0, 0.27, 0.07, {.controlDrift = 0.2}), ForkKind::NearTie);
    EXPECT_EQ(kindOfFork(0, 0, 0), ForkKind::NearTie);
    EXPECT_EQ(kindOfFork(0.3, 5, 4), ForkKind::Suspicious);
    EXPECT_EQ(kindOfFork(0.3, 5, 4, {.sampled = true}), ForkKind::Sampled);
}

PayloadPtr arbitraryPayload() {
    const auto entry = rc::gen::pair(rc::gen::inRange(0, 3), rc::gen::element(0.0, -0.0, -0.5, -0.50000006, -7.25));
    const auto top = rc::gen::nonEmpty(rc::gen::resize(3, rc::gen::container<Top>(entry)));
    return payloadOf(*rc::gen::resize(4, rc::gen::container<std::vector<Top>>(top)),
                     *rc::gen::element<std::string>("stop", "length"));
}

TEST(ComparisonProperty, AgreesWithFingerprintsAndIsSymmetric) {
    EXPECT_TRUE(rc::check([] {
        const PayloadPtr a = arbitraryPayload();
        const PayloadPtr b = arbitraryPayload();
        const Comparison forth = compare(*a, *b);
        const Comparison back = compare(*b, *a);
        RC_ASSERT(forth.differs() == (a->fingerprint() != b->fingerprint()));
        RC_ASSERT(forth.relation == back.relation);
        RC_ASSERT((forth.fork == back.fork && forth.firstBit == back.firstBit && forth.maxDrift == back.maxDrift));
        RC_ASSERT((!forth.fork || (forth.firstBit && forth.firstBit <= forth.fork)));
        RC_ASSERT((!forth.fork || forth.positionsCompared <= *forth.fork + 1));
    }));
}

TEST(ComparisonProperty, AnyFlippedBitIsSeenWhereItIs) {
    EXPECT_TRUE(rc::check([] {
        const PayloadPtr a = arbitraryPayload();
        RC_PRE(a->size() > 0U);
        Tokens columns = std::get<Tokens>(a->content());
        const std::size_t index = *rc::gen::inRange<std::size_t>(0, columns.entries.size());
        Logprob& logprob = columns.entries[index].logprob;
        logprob = Logprob::fromBits(logprob.bits() ^ (1ULL << *rc::gen::inRange(0U, 64U)));
        const auto position =
            static_cast<std::size_t>(std::ranges::upper_bound(columns.ends, index) - columns.ends.begin());
        const Payload b(columns, a->text(), a->ending());
        RC_ASSERT(a->fingerprint() != b.fingerprint());
        RC_ASSERT((compare(*a, b).firstBit == position));
        RC_ASSERT(unpack(pack(b))->fingerprint() == b.fingerprint());
        RC_ASSERT(unpack(pack(*a))->fingerprint() == a->fingerprint());
    }));
}

} // namespace
} // namespace neartie::test
