// An investigation sends the workload as it is, and then takes things away.
#include "base/json.h"
#include "base/random.h"
#include "base/text.h"
#include "import/curl_command.h"
#include "model/workload.h"
#include "report/findings_json.h"
#include "search/delta_debugging.h"
#include "support/measure.h"
#include "support/paths.h"
#include "support/program.h"

#include <gmock/gmock.h>
#include <httplib.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <numeric>

namespace neartie::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Limits SmallLimits{.width = 4, .promptTokens = 0, .answerTokens = 16, .requests = 0, .idleSeconds = 0};

Study workloadFor(const FakeServer& server, const std::string& paste) {
    return studyFromCurl(replaceAll(paste, "http://127.0.0.1:8080", server.url())).study;
}

std::string trafficFile(const std::string& name) {
    return readFile(fixture("inputs/traffic") / name);
}

Json jsonOf(const Measured& run) {
    return findingsToJson(run.recording, run.findings, run.text);
}

TEST(DeltaDebugging, FindsExactlyTheItemsThatAreNeeded) {
    Random random(7, "items");
    for (int trial = 0; trial < 200; ++trial) {
        std::vector<int> items(1 + random.below(24));
        std::iota(items.begin(), items.end(), 0);
        std::vector<int> needed;
        std::ranges::copy_if(items, std::back_inserter(needed), [&](int) { return random.below(6) == 0; });
        EXPECT_EQ(
            minimise<int>(items, [&](const std::vector<int>& kept) { return std::ranges::includes(kept, needed); }),
            needed);
    }
}

TEST(Workload, IsSentByteForByteBeforeAnythingElse) {
    const FakeServer server({.llama = false, .stepMs = 1});
    const Study study = workloadFor(server, trafficFile("agent-turns.txt"));
    const Measured run(study, investigating(SmallLimits));
    for (std::size_t index = 0; index < 6; ++index)
        EXPECT_EQ(server.requests().at(index), study.prompts.at(1 + index % 3).body);
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen) << verdictOf(run.text);
    EXPECT_EQ(jsonOf(run)["as_sent"]["requests"], 3);
}

TEST(Workload, ThatIsPartlyLeftOutGetsNoPass) {
    const FakeServer server({.llama = false, .stepMs = 0});
    Study study = workloadFor(server, trafficFile("seeded.txt") + "\ncurl -X POST http://127.0.0.1:8080/sleep");
    study.rounds = 1;
    study.probes = {"repeat"};
    const Measured run(study);
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_THAT(verdictOf(run.text), HasSubstr("POST /sleep was not sent"));
}

TEST(Workload, WhoseLaterRepeatsWereNotReachedIsNotWhole) {
    const FakeServer server({.llama = false, .stepMs = 0});
    Study study = workloadFor(server, "for i in 1 2 3; do " + trafficFile("seeded.txt") + "\ndone");
    study.rounds = 1;
    study.probes = {"repeat"};
    Recording recording = Measured(study).recording;
    EXPECT_TRUE(analyse(recording).asSent.value().isWhole());
    recording.study.prompts.back().turns.push_back({3, 3});
    EXPECT_EQ(analyse(recording).asSent.value().notCompared, 1U);
}

TEST(Needs, NameTheOtherRequestAndItsField) {
    // The mask of a request with a schema is put on every request that has come and is not yet answered.
    std::atomic_int schemas = 0;
    const FakeServer server({.behave =
                                 [&](const FakeRequest& request, FakeReply& reply) {
                                     const int own = contains(request.body, "response_format") ? 1 : 0;
                                     schemas += own;
                                     std::this_thread::sleep_for(std::chrono::milliseconds(15));
                                     if (own == 0 && schemas > 0)
                                         reply.forkAt(0);
                                     std::this_thread::sleep_for(std::chrono::milliseconds(15 * own));
                                     schemas -= own;
                                 },
                             .llama = false,
                             .stepMs = 0});
    const Measured run(workloadFor(server, trafficFile("plain-and-schema.txt")), investigating(SmallLimits));
    ASSERT_THAT(run.arm().causes, ElementsAre("neighbours")) << verdictOf(run.text);
    const Json needs = jsonOf(run)["minimal"]["needs"];
    EXPECT_EQ(needs["requests"], Json::array({1})) << verdictOf(run.text);
    EXPECT_EQ(needs["fields"], Json::array({"response_format"}));
}

TEST(Needs, NameTheEarlierRequestOfAPartialCacheHit) {
    std::string last;
    bool isWrong = false;
    std::mutex mutex;
    const FakeServer server({.behave =
                                 [&](const FakeRequest& request, FakeReply& reply) {
                                     const std::scoped_lock lock(mutex);
                                     const auto shared = std::ranges::mismatch(last, request.prompt).in1 - last.begin();
                                     isWrong = last == request.prompt ? isWrong : shared >= 300;
                                     reply.reusedTokens = static_cast<int>(shared / 16);
                                     last = request.prompt;
                                     if (isWrong)
                                         reply.forkAt(0);
                                 },
                             .llama = false,
                             .serial = true,
                             .stepMs = 0});
    const Measured run(workloadFor(server, trafficFile("two-questions.txt")), investigating(SmallLimits));
    ASSERT_THAT(run.arm().causes, ElementsAre("cache")) << verdictOf(run.text);
    EXPECT_THAT(run.text.smallestCase, HasSubstr("only after request"));
}

TEST(Needs, NameTheFlagOfTheServer) {
    const Study study{.prompts = {defaultPrompts().front()},
                      .arms = {launching("neartie-lab", "--batch-invariant --cache-f16 --slots 4")}};
    const Measured run(study, investigating(SmallLimits));
    EXPECT_EQ(jsonOf(run)["minimal"]["needs"]["flags"], Json::array({"--cache-f16"})) << verdictOf(run.text);
    EXPECT_THAT(run.text.cure, HasSubstr("`without --cache-f16` fixes the prefix cache"));
}

TEST(Needs, NameTheCallAfterWhichAnAnswerIsWrong) {
    std::atomic_bool slept = false;
    httplib::Server server;
    server.Post("/sleep", [&](const httplib::Request&, httplib::Response&) { slept = true; });
    server.Post("/v1/chat/completions", [&](const httplib::Request&, httplib::Response& reply) {
        reply.set_content(
            dumpJson(
                {{"choices", Json::array({{{"finish_reason", "stop"},
                                           {"message", {{"content", slept.exchange(false) ? "Yawn." : "Hello."}}}}})}}),
            "application/json");
    });
    const std::string url = "http://127.0.0.1:" + std::to_string(server.bind_to_any_port("127.0.0.1"));
    const std::jthread listening([&] { server.listen_after_bind(); });
    const std::string ask =
        "curl " + url +
        R"(/v1/chat/completions -d '{"model": "m", "temperature": 0, "messages": [{"role": "user", "content": "Hi"}]}')";
    PastedStudy read = studyFromCurl(ask + "\ncurl -X POST " + url + "/sleep\n" + ask);
    read.study.workload = read.withCalls;
    const Measured run(read.study, investigating(SmallLimits));
    server.stop();
    EXPECT_THAT(run.text.smallestCase, HasSubstr("only after `POST /sleep`")) << verdictOf(run.text);
}

TEST(Seed, ThatHasNoEffectIsNamed) {
    const FakeServer server({.behave =
                                 [](const FakeRequest& request, FakeReply& reply) {
                                     if (contains(request.body, "0.8"))
                                         reply.tokens.front().text += std::to_string(request.serial);
                                 },
                             .llama = false,
                             .stepMs = 0});
    EXPECT_EQ(Measured(workloadFor(server, trafficFile("seeded.txt")), investigating(SmallLimits)).text.cause,
              "The seed has no effect.");
}

TEST(Baseline, IsMatchedWithinAToleranceAndWhatChangedLeads) {
    const TemporaryFolder folder;
    const auto runWith = [&](const std::string& flags, const std::string& words) {
        writeFile(
            folder / "study.toml",
            "probes = ['repeat', 'quality']\nstarts = 2\nrounds = 1\nwidths = [1, 2]\nprompts = ['Hi']\n[request]\nmax_tokens = 16\n[[arm]]\ncommand = '" +
                (programFolder() / "neartie-lab").string() + " --port {port} --batch-invariant " + flags + "'\n",
            Overwrite::Yes);
        return neartie(folder.path(), "run study.toml --budget 200 " + words);
    };
    ASSERT_EQ(runWith("", "--out base.neartie").status, 0);
    EXPECT_EQ(runWith("", "--against base.neartie").status, 0);
    const Program::Result changed = runWith("--bf16-logits", "--against base.neartie --max-kl 1e-12");
    EXPECT_EQ(changed.status, 1) << changed.out << changed.err;
    EXPECT_THAT(changed.out, HasSubstr("Since the baseline, the settings (+ --bf16-logits) changed"));
    EXPECT_EQ(runWith("--bf16-logits", "--against base.neartie --max-kl 5").status, 0);
    writeFile(folder / "more.toml", replaceAll(readFile(folder / "study.toml"), "['Hi']", "['Hi', 'Ho']"));
    EXPECT_THAT(neartie(folder.path(), "run more.toml --against base.neartie").err,
                HasSubstr("prompts that base.neartie lacks"));
}

} // namespace
} // namespace neartie::test
