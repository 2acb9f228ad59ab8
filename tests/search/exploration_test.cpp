// A try must never look like a pass when it showed nothing.

#include "search/exploration.h"

#include "report/card.h"
#include "support/fake_server.h"
#include "support/measure.h"
#include "wording/try_text.h"

#include <gmock/gmock.h>

#include <atomic>

namespace neartie::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Tries : public testing::Test {
protected:
    void open(const Arm& arm) {
        const BenchSource source{quickStudy(arm), ControlArm, m_folder / "tries.neartie"};
        createRecordingForTries(source.study, source.recording);
        m_bench = std::make_unique<Exploration>(source, m_nobody);
    }
    void open(const FakeServer& server) { open({.name = "fake", .url = server.url()}); }

    Try ask(BenchSettings settings = {}, const std::stop_token& abandon = {}) {
        settings.prompt.text += "Tell me about the lighthouse keeper";
        m_bench->ask(settings, abandon);
        return analyseTries(m_bench->snapshot()).tries.back();
    }
    CardContent cardOf(std::size_t place) const {
        const Recording recording = m_bench->snapshot();
        return cardOfTry(recording, analyseTries(recording), place);
    }
    static void expectNothingShown(const Try& tried, const char* reason) {
        EXPECT_EQ(looksLike(tried), Verdict::Inconclusive);
        EXPECT_NE(briefOutcomeOf(tried), "the same");
        EXPECT_THAT(outcomeOf(tried), testing::StartsWith(reason));
    }

private:
    TemporaryFolder m_folder;
    RunObserver m_nobody;
    std::unique_ptr<Exploration> m_bench;
};

TEST_F(Tries, ShowNothingIfTheCopiesTookTurnsOrTheCacheWasNotSeenToBeUsed) {
    const FakeServer server({.serial = true});
    open(server);
    expectNothingShown(ask(), "The requests took turns");
    expectNothingShown(ask({.width = 1, .cached = true}), "The server was not seen to use its cache");
    EXPECT_EQ(looksLike(ask({.width = 1})), Verdict::NoDifferenceSeen);
}

TEST_F(Tries, ShowNothingIfAGatewayReplaysAndThatIsNoCure) {
    open(launching("neartie-lab", "--step-ms 3"));
    EXPECT_EQ(looksLike(ask()), Verdict::Differs);
    for (const char* flags : {"--gateway-cache header", "--gateway-cache silent --openai-only"})
        expectNothingShown(ask({.flags = flags}), "A gateway replayed");
    // llama-server's own route gives its replies no id.
    expectNothingShown(ask({.flags = "--gateway-cache silent"}), "The replies do not show");
    EXPECT_EQ(cardOf(2).headline, "This try shows nothing either way.");
    EXPECT_EQ(cardOf(2).lines.size(), 1U);
}

TEST_F(Tries, ShowNothingIfTheNeighbourOrTheAnswerAloneFailed) {
    const FakeServer server({.behave = [](const FakeRequest& request, FakeReply& reply) {
        reply.status = request.maxTokens != 64 || request.prompt.find("Fail") != std::string::npos ? 500 : 200;
    }});
    open(server);
    expectNothingShown(ask({.width = 1, .besideNeighbour = true}), "The neighbour failed");
    const Try failed = ask({.prompt = {"Fail. "}, .width = 3});
    expectNothingShown(failed, "1 request failed");
    EXPECT_EQ(failed.settings.width, 3);
}

TEST_F(Tries, ClaimNoBitsOfCopiesThatHaveNoLogprobs) {
    const FakeServer server(
        {.behave = [](const FakeRequest& request, FakeReply& reply) { reply.logprobs = request.serial == 0; },
         .llama = false});
    open(server);
    EXPECT_THAT(outcomeOf(ask()), testing::EndsWith("as far as text can show."));
}

TEST_F(Tries, DoNotTrustAnAnswerAloneThatFollowedAnAbandonedRequest) {
    std::stop_source abandon;
    const FakeServer server({.behave = [&](const FakeRequest& request, FakeReply& reply) {
        reply.hang = request.prompt.find("Hang") != std::string::npos && abandon.request_stop();
    }});
    open(server);
    ask({.prompt = {"Hang. "}}, abandon.get_token());
    expectNothingShown(ask(), "Ask again");
    EXPECT_EQ(looksLike(ask()), Verdict::NoDifferenceSeen);
}

TEST_F(Tries, WithTheSameSettingsShareOneCardWhichHasNoHomeFolder) {
    open(launching("neartie-lab", "--step-ms 3"));
    ask();
    ask();
    ask({.flags = "--batch-invariant PATH=/usr/bin:/home/alice/private"});
    ASSERT_EQ(cardOf(2).lines.size(), 2U);
    EXPECT_THAT(valueOf(cardOf(2).lines, "How often"), HasSubstr("of 8 copies"));
    EXPECT_THAT(valueOf(cardOf(2).lines, "Then tried"),
                testing::AllOf(HasSubstr("4 of 4 copies matched"), Not(HasSubstr("alice"))));
}

TEST_F(Tries, ThatMatchedGiveTheCardOfALaterOneThatDidNot) {
    std::atomic<bool> forks = false;
    const FakeServer server({.behave = [&](const FakeRequest& /*request*/, FakeReply& reply) {
        if (forks)
            reply.forkAt(3);
    }});
    open(server);
    EXPECT_EQ(looksLike(ask()), Verdict::NoDifferenceSeen);
    forks = true;
    ask();
    EXPECT_EQ(cardOf(0).verdict, Verdict::Differs);
    EXPECT_THAT(valueOf(cardOf(0).lines, "How often"), HasSubstr("4 of 8 copies"));
}

} // namespace
} // namespace neartie::test
