// Pastes and logs become workloads, with their order and their overlap.
#include "base/json.h"
#include "base/text.h"
#include "import/curl_command.h"
#include "import/request_log.h"
#include "model/workload.h"
#include "support/paths.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::string curlAsking(const std::string& question) {
    return R"(curl http://127.0.0.1:1/v1/completions -d "{\"prompt\":\")" + question + R"(\"}")";
}

/// "a b | c+0.5": bars part the groups, and a plus gives a delay.
std::string orderOf(const Study& study) {
    std::string text;
    std::optional<int> group;
    for (const auto& [prompt, turn] : requestsOf(study)) {
        text += !group ? "" : group == turn.group ? " " : " | ";
        text += study.prompts[prompt].text + (turn.at > 0 ? "+" + dumpJson(turn.at) : "");
        group = turn.group;
    }
    return text;
}

PastedStudy logged(const std::string& text) {
    const TemporaryFolder folder;
    writeFile(folder / "log.jsonl", text);
    return studyOfRequestsFile(folder / "log.jsonl");
}

Json chatAsking(const std::string& question) {
    return {{"model", "m"}, {"messages", Json::array({{{"role", "user"}, {"content", question}}})}};
}

TEST(PastedWorkload, HasTheOrderAndOverlapThatAShellWouldGiveIt) {
    const std::string a = curlAsking("a");
    const std::string b = curlAsking("b");
    const std::vector<std::pair<std::string, std::string>> orders{
        {a + "\n" + b, "a | b"},
        {a + " && " + b, "a | b"},
        {a + " &\n" + b, "a b"},
        {a + " | jq . 2>&1 &\n" + b + " &\nwait\n" + a, "a b | a"},
        {a + " &> out\n" + b, "a | b"},
        {a + " & sleep 0.5; " + b, "a b+0.5"},
        {"for i in {1..3}; do " + curlAsking("q$i") + " & done; wait; " + b, "q1 q2 q3 | b"},
        {"for i in $(seq 2)\ndo\n  " + a + "\ndone", "a | a"},
        {"for ((i=0; i<2; i++)); do for w in x y; do " + curlAsking("$w$i") + " & done; wait; done", "x0 y0 | x1 y1"}};
    for (const auto& [script, order] : orders)
        EXPECT_EQ(orderOf(studyFromCurl(script).study), order) << script;
    EXPECT_THAT([&] { studyFromCurl("for f in *.json; do " + a + "; done"); }, ThrowsMessage<Error>(HasSubstr("loop")));
    EXPECT_THAT([&] { studyFromCurl("for i in {1..999999}; do " + a + "; done"); },
                ThrowsMessage<Error>(HasSubstr("10,000")));
}

TEST(PastedWorkload, KeepsRequestsThatDifferInEveryField) {
    const PastedStudy read = studyOfRequestsFile(fixture("inputs/traffic/agent-turns.txt"));
    EXPECT_EQ(requestsOf(read.study).size(), 3U);
    EXPECT_EQ(read.caveat(), "");
}

TEST(PastedWorkload, HoldsBackACallUntilItIsAllowed) {
    const PastedStudy read =
        studyFromCurl(curlAsking("a") + "\ncurl -X POST 'http://127.0.0.1:1/sleep?level=1'\n" + curlAsking("a"));
    EXPECT_THAT(read.study.workload.calls, IsEmpty());
    EXPECT_THAT(read.study.workload.leftOut, ElementsAre(HasSubstr("POST /sleep was not sent")));
    EXPECT_EQ(read.withCalls, (Workload{{{1, "/sleep?level=1", ""}}}));
}

TEST(PastedWorkload, NamesWhatItCannotSendAsAShellWould) {
    const std::string a = curlAsking("a");
    const std::vector<std::string> scripts{"while true; do " + a + "; done",
                                           "for i in 1 2; do " + a + "; done &\n" + a,
                                           a + "; sleep $PAUSE; " + a,
                                           a + " http://127.0.0.1:1/v1/completions",
                                           "ask() {\n" + a + "\n}\nask",
                                           a + "\npython3 load.py &\n" + a,
                                           a + "\nP+=x\n" + a,
                                           a + "\n" + replaceAll(a, "completions", "completions?v=2"),
                                           a + " & curl -X POST http://127.0.0.1:1/flush_cache"};
    for (const std::string& script : scripts)
        EXPECT_EQ(studyFromCurl(script).withCalls.leftOut.size(), 1U) << script;
}

TEST(PastedWorkload, IsWholeDespiteProseAndTheServersOwnCommand) {
    const std::string a = curlAsking("a");
    EXPECT_EQ(
        studyFromCurl("python -m server\n" + a + " | python -m json.tool\nand then:\n" + a + " -A other").caveat(), "");
}

TEST(RequestLog, LosesNoCallNoLineAndNoHeaderInSilence) {
    const std::string asks = dumpJson({{"url", "/v1/chat/completions"}, {"body", chatAsking("a")}}) + "\n";
    EXPECT_EQ(logged(asks + R"({"method": "POST", "url": "/sleep"})").withCalls.calls.size(), 1U);
    EXPECT_THAT(logged("{\"version\": 1}\n" + asks).study.workload.leftOut, ElementsAre(HasSubstr("holds no request")));
    EXPECT_THAT(logged(dumpJson({{"body", chatAsking("a")}, {"headers", {{"X-Tenant", "MASKED-0123456789"}}}}))
                    .study.workload.leftOut,
                ElementsAre(HasSubstr("X-Tenant")));
}

TEST(RequestLog, GivesOverlapByItsTimesInAnyZone) {
    const auto line = [](const std::string& question, const char* began, double milliseconds) {
        return dumpJson({{"request", chatAsking(question)}, {"timestamp", began}, {"duration_ms", milliseconds}}) +
               "\n";
    };
    EXPECT_EQ(orderOf(logged(line("b", "2026-03-01T13:00:00.250+01:00", 100) + line("a", "2026-03-01T12:00:00Z", 1000) +
                             line("c", "2026-03-01 12:00:09", 10))
                          .study),
              "a b+0.25 | c");
}

TEST(RequestLog, MayHoldBareBodiesOrBeAPromptSet) {
    const Study bodies = logged(dumpJson(chatAsking("a")) + "\n" + dumpJson(chatAsking("b"))).study;
    EXPECT_EQ(bodies.prompts.back().body, dumpJson(chatAsking("b")));
    EXPECT_EQ(bodies.arms.front().url, "");
    const Study set = logged(R"({"prompt": "a"})"
                             "\n"
                             R"({"prompt": "b"})")
                          .study;
    EXPECT_EQ(orderOf(set), "a | b");
    EXPECT_FALSE(hasVerbatimRequests(set));
}

TEST(RequestLog, OfLiteLlmIsReadInBothItsFormsAndARedactedRowBarsAPass) {
    const auto payload = [](const Json& messages, double began) {
        return Json{{"call_type", "acompletion"},        {"model", "m"},       {"messages", messages},
                    {"model_parameters", {{"seed", 3}}}, {"startTime", began}, {"endTime", began + 2}};
    };
    const Json spend{{"call_type", "acompletion"},
                     {"messages", "{}"},
                     {"proxy_server_request", dumpJson(chatAsking("b"))},
                     {"startTime", 101},
                     {"endTime", 102}};
    const Study study = logged(dumpJson(Json::array({payload(chatAsking("a")["messages"], 100), spend,
                                                     payload(chatAsking("redacted-by-litellm")["messages"], 200)})))
                            .study;
    EXPECT_EQ(orderOf(study), "a b+1.0");
    EXPECT_EQ(parseJson(study.prompts.at(1).body)["seed"], 3);
    EXPECT_THAT(study.workload.leftOut, ElementsAre(HasSubstr("Request 3 was left out")));
}

TEST(RequestLog, OfABrowserLosesOnlyWhatCannotChangeAnAnswer) {
    const auto entry = [](const char* method, const char* url, const Json& body) {
        return Json{{"request",
                     {{"method", method},
                      {"url", url},
                      {"postData", {{"text", dumpJson(body)}}},
                      {"headers", Json::array({{{"name", "Authorization"}, {"value", "Bearer sk-one"}},
                                               {{"name", "X-Request-Id"}, {"value", url}}})}}}};
    };
    const PastedStudy read = logged(dumpJson(
        {{"log",
          {{"entries", Json::array({entry("GET", "http://127.0.0.1:1/v1/models", {}),
                                    entry("POST", "http://127.0.0.1:1/v1/chat/completions", chatAsking("a")),
                                    entry("POST", "http://127.0.0.1:2/telemetry", {}),
                                    entry("POST", "http://127.0.0.1:1/v1/embeddings", {{"input", "b"}})})}}}}));
    EXPECT_EQ(orderOf(read.study), "a");
    EXPECT_EQ(read.study.arms.front().pastedKey, "sk-one");
    EXPECT_THAT(read.study.workload.leftOut, ElementsAre(HasSubstr("another kind of answer")));
}

} // namespace
} // namespace neartie::test
