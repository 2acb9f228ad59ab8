// Servers that one-off scripts pass. Each is tried on both protocols, streamed and not.
#include "support/measure.h"

#include <gmock/gmock.h>

#include <atomic>

namespace neartie::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class AnyServer : public testing::TestWithParam<std::tuple<bool, bool>> {
protected:
    using Behave = std::function<void(const FakeRequest&, FakeReply&)>;

    static Measured measure(Behave behave, double timeoutSeconds = 60, int holdMs = 0) {
        return measureFake({.behave = std::move(behave), .llama = std::get<0>(GetParam()), .holdMs = holdMs},
                           [&](Study& study) {
                               study.request.stream = std::get<1>(GetParam());
                               study.request.timeoutSeconds = timeoutSeconds;
                           });
    }

    static Behave underLoad(const std::function<void(FakeReply&)>& spoil) {
        return [spoil](const FakeRequest& request, FakeReply& reply) {
            if (request.concurrent > 1)
                spoil(reply);
        };
    }
};

INSTANTIATE_TEST_SUITE_P(Protocols, AnyServer, testing::Combine(testing::Bool(), testing::Bool()),
                         [](const auto& each) {
                             return std::string(std::get<0>(each.param) ? "Llama" : "OpenAi") +
                                    (std::get<1>(each.param) ? "Streamed" : "Whole");
                         });

TEST_P(AnyServer, ThatRepeatsPasses) {
    const Measured run = measure({});
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.arm().evidence, Grade::Bits);
    EXPECT_EQ(run.cell("width", 4).answers.size(), 16U);
    EXPECT_EQ(run.cell("width", 4).states, 1U);
    EXPECT_EQ(run.cell("width", 4).maxDrift, 0.0);
    EXPECT_EQ(run.cell("width", 4).positionsCompared, 16U * 20);
}

TEST_P(AnyServer, WithNoLogprobsAndOtherTextDiffers) {
    const Measured run = measure([](const FakeRequest& request, FakeReply& reply) {
        reply.logprobs = false;
        reply.tokens[0].text = "Say";
        reply.tokens[1].text = request.concurrent > 1 ? " no" : " nay";
    });
    EXPECT_EQ(run.findings.verdict, Verdict::Differs);
    EXPECT_LT(run.arm().evidence, Grade::Decimals);
    EXPECT_EQ(run.cell("width", 4).firstChar, 5U);
    EXPECT_FALSE(run.cell("width", 4).maxDrift);
}

TEST_P(AnyServer, WhoseTopKAloneMovesDiffers) {
    // Width is named only if every copy of a round differs, so the first copy waits for another.
    const Measured run =
        measure(underLoad([](FakeReply& reply) { *reply.tokens[7].top[3].logprob -= 0x1p-10; }), 60, 100);
    EXPECT_EQ(run.findings.verdict, Verdict::Differs);
    EXPECT_THAT(run.arm().causes, ElementsAre("width"));
    EXPECT_EQ(run.cell("width", 4).firstBit, 7U);
    EXPECT_EQ(run.cell("width", 4).maxDrift, 0.0);
    EXPECT_THAT(run.text.howOften, HasSubstr("logprobs, but not the text, changed"));
}

TEST_P(AnyServer, WithANullLogprobInEveryOtherReplyDiffers) {
    const Measured run = measure([](const FakeRequest& request, FakeReply& reply) {
        if (request.serial % 2 == 1)
            reply.tokens[4].logprob.reset();
    });
    EXPECT_EQ(run.probe("repeat").verdict, Verdict::Differs);
    // Two steady states that take turns are also what two replicas give.
    EXPECT_THAT(run.arm().suspects, testing::IsSupersetOf({"repeat", "backend"}));
    EXPECT_EQ(run.cell("repeat", 1).firstBit, 4U);
}

TEST_P(AnyServer, WhoseCopyIsACutPrefixIsInconclusive) {
    const Measured run = measure(underLoad([](FakeReply& reply) { reply.tokens.resize(12); }));
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_GT(run.cell("width", 4).failed, 0U);
    EXPECT_THAT(run.summary("width"), HasSubstr("after 12 of 20 tokens"));
}

TEST_P(AnyServer, WhoseCutCopyAlsoDriftsDiffers) {
    const Measured run = measure(underLoad([](FakeReply& reply) {
        reply.tokens.resize(12);
        reply.drift(-1e-3);
    }));
    EXPECT_EQ(run.findings.verdict, Verdict::Differs);
}

TEST_P(AnyServer, WhoseEveryCopyFailsIsInconclusive) {
    const Measured run = measure([](const FakeRequest&, FakeReply& reply) { reply.status = 500; });
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_EQ(run.arm().failed, run.arm().answers);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("out of order"));
}

TEST_P(AnyServer, WhoseEveryAnswerIsEmptyIsInconclusive) {
    const Measured run = measure([](const FakeRequest&, FakeReply& reply) { reply = {.finish = "stop"}; });
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_EQ(run.cell("repeat", 1).states, 0U);
}

TEST_P(AnyServer, ThatFailsOnlyUnderLoadIsInconclusive) {
    const Measured run = measure(underLoad([](FakeReply& reply) { reply.status = 503; }));
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_EQ(run.probe("repeat").verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.probe("width").verdict, Verdict::Inconclusive);
}

TEST_P(AnyServer, WhereOneCopyHangsIsInconclusive) {
    std::atomic_bool hung = false;
    const Measured run = measure(underLoad([&](FakeReply& reply) { reply.hang = !hung.exchange(true); }), 1.5);
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_EQ(run.cell("width", 4).failed, 1U);
    EXPECT_THAT(run.summary("width"), HasSubstr("timed out"));
}

TEST_P(AnyServer, HasItsDriftMeasuredOnlyUpToTheFork) {
    const Measured run = measure([](const FakeRequest& request, FakeReply& reply) {
        reply.tokens[10].top[1].logprob = static_cast<float>(*reply.tokens[10].top[0].logprob - 2e-5);
        if (request.concurrent > 1) {
            reply.drift(-1e-4);
            reply.forkAt(10);
        }
    });
    const Cell& cell = run.cell("width", 4);
    EXPECT_EQ(cell.firstBit, 0U);
    EXPECT_EQ(cell.firstFork, 10U);
    EXPECT_NEAR(*cell.maxDrift, 1e-4, 0.3e-4);
    EXPECT_EQ(cell.texts, cell.identicalToSolo.count > 0 ? 2U : 1U);
    const Pair pair = *run.findings.clearestPair;
    EXPECT_EQ(pair.position, 10U);
    EXPECT_EQ(analysePair(run.recording, run.findings, pair.a, pair.b).fork->kind, ForkKind::NearTie);
}

TEST(Stream, WithoutItsEndMarkerIsInconclusive) {
    for (const bool llama : {true, false}) {
        const Measured run = measureFake(
            {.behave = [](const FakeRequest&, FakeReply& reply) { reply.endMarker = false; }, .llama = llama});
        EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
        EXPECT_THAT(verdictOf(run.text), HasSubstr("no end marker"));
    }
}

} // namespace
} // namespace neartie::test
