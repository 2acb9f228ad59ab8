// What the lab cannot play: servers with no cold read, leaks, and ignored seeds.
#include "base/text.h"
#include "model/prompt_json.h"
#include "support/measure.h"

#include <gmock/gmock.h>

#include <mutex>
#include <set>
#include <utility>

namespace neartie::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

void everyCause(Study& study) {
    study.probes.clear();
}

TEST(Cache, IsFoundWithoutAColdReadByAPromptNeverSentBefore) {
    std::mutex mutex;
    std::set<std::string> seen;
    const auto behave = [&](const FakeRequest& request, FakeReply& reply) {
        const std::scoped_lock lock(mutex);
        reply.drift(seen.insert(request.prompt).second ? 0 : -1e-3);
    };
    const Measured run = measureFake({.behave = behave, .llama = false}, everyCause);
    EXPECT_THAT(run.arm().causes, ElementsAre("cache"));
    EXPECT_EQ(run.probe("repeat").verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(run.probe("width").verdict, Verdict::NoDifferenceSeen);
}

TEST(Cache, CannotBeToldFromHistoryWithoutAColdReadOrAShownEviction) {
    for (const int reused : {0, 19}) {
        std::mutex mutex;
        std::string last;
        std::set<std::string> seen;
        const auto behave = [&](const FakeRequest& request, FakeReply& reply) {
            const std::scoped_lock lock(mutex);
            const std::string before = std::exchange(last, request.prompt);
            reply.drift(before.empty() || before == request.prompt ? 0 : -1e-3);
            reply.reusedTokens = seen.insert(request.prompt).second ? 0 : reused;
        };
        const Measured run = measureFake({.behave = behave, .llama = false}, everyCause);
        EXPECT_EQ(run.probe("cache").condition.witness == Witness::Shown, reused > 0);
        EXPECT_EQ(run.findings.verdict, Verdict::Differs);
        EXPECT_THAT(run.arm().causes, ElementsAre());
        EXPECT_THAT(run.arm().suspects, testing::IsSupersetOf({"cache", "history"}));
    }
}

TEST(Preflight, APassedOverTokenIsASignOfASamplerUnlessTheEndWasForbidden) {
    Measured run = measureFake(
        {.behave = [](const FakeRequest&, FakeReply& reply) { reply.tokens.at(1).top.at(1).logprob = -1e-6; }});
    const auto alerts = [&] { return textOf(run.recording, analyse(run.recording)).arms.front().alerts; };
    EXPECT_THAT(alerts(), testing::Contains(HasSubstr("other than the likeliest")));
    run.recording.study.prompts.front().length = {run.recording.study.request.maxTokens, true};
    EXPECT_THAT(alerts(), testing::Not(testing::Contains(HasSubstr("other than the likeliest"))));
}

TEST(Forced, ThatIsSetUpButCannotRunIsNoPass) {
    const Measured run = measureFake({.llama = false}, [](Study& study) {
        everyCause(study);
        study.forcedText = "hi there";
    });
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("cannot score given tokens"));
}

TEST(PastedRequest, ThatSamplesIsNoCauseAndHidesNone) {
    const auto behave = [](const FakeRequest& request, FakeReply& reply) {
        if (contains(request.body, "0.7"))
            reply.forkAt(request.serial % 7);
        reply.drift(request.concurrent > 1 ? -1e-3 : 0);
    };
    const Measured run = measureFake({.behave = behave, .llama = false, .holdMs = 100}, [](Study& study) {
        study.prompts.push_back(
            promptAsItIs(R"({"max_tokens": 20, "temperature": 0.7, "messages": [{"role": "user", "content": "Hi"}]})",
                         "/v1/chat/completions"));
    });
    EXPECT_THAT(run.arm().causes, ElementsAre("width"));
    EXPECT_EQ(run.probe("repeat").verdict, Verdict::Differs);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("samples with no seed"));
}

TEST(Cache, ThatIsNeverHitIsNotRuledOut) {
    const Measured run = measureFake({}, everyCause);
    EXPECT_EQ(run.probe("cache").condition.witness, Witness::Refuted);
    EXPECT_EQ(run.probe("cache").status, FactorStatus::Unknown);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("The cache was never hit"));
}

TEST(History, AnotherRequestsMarkerIsCalledALeak) {
    std::mutex mutex;
    std::string last;
    const auto behave = [&](const FakeRequest& request, FakeReply& reply) {
        const std::scoped_lock lock(mutex);
        const std::string before = std::exchange(last, request.prompt);
        if (contains(before, "QUARTZ") && reply.tokens.size() > 3)
            reply.tokens[3] = {7, before.substr(before.find("QUARTZ"), 11), -0.1};
    };
    const Measured run = measureFake({.behave = behave}, everyCause);
    EXPECT_THAT(run.arm().causes, ElementsAre("history"));
    EXPECT_THAT(verdictOf(run.text), HasSubstr("A leak"));
}

TEST(Preflight, TellsOfASeedThatIsIgnored) {
    const auto sampling = [](Study& study) { study.request = {.maxTokens = 20, .temperature = 1, .seed = 11}; };
    EXPECT_THAT(verdictOf(measureFake({}, sampling).text), HasSubstr("Another seed gave the same text"));
}

TEST(Form, ThatTheServerRefusesIsLeftOutButOneThatFailsIsNoPass) {
    for (const int status : {400, 500}) {
        const Measured run = measureFake({.behave = [&](const FakeRequest& request, FakeReply& reply) {
            if (contains(request.body, R"("n_probs":5)") && contains(request.body, R"("stream":false)"))
                reply.status = status;
        }});
        EXPECT_EQ(run.findings.verdict, status == 400 ? Verdict::NoDifferenceSeen : Verdict::Inconclusive)
            << run.story();
    }
}

TEST(PlainRequest, IsAlsoStreamed) {
    const Measured run = measureFake({.behave = [](const FakeRequest& request, FakeReply& reply) {
        if (contains(request.body, R"("stream":true)") && !contains(request.body, "penalty"))
            reply.forkAt(request.serial % 19);
    }});
    EXPECT_EQ(run.findings.verdict, Verdict::Differs);
}

TEST(Form, IsNotClaimedForOneGlitch) {
    std::atomic_bool first = true;
    const Measured run = measureFake({.behave = [&](const FakeRequest& request, FakeReply& reply) {
        if (!contains(request.body, "n_probs") && first.exchange(false))
            reply.forkAt(2);
    }});
    EXPECT_EQ(run.findings.verdict, Verdict::Differs);
    EXPECT_THAT(run.arm().causes, testing::IsEmpty()) << run.story();
}

} // namespace
} // namespace neartie::test
