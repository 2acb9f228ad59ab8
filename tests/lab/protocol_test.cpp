#include "base/json.h"
#include "hosts/ports.h"
#include "http/client.h"
#include "support/program.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>
#include <set>
#include <sstream>
#include <thread>

namespace neartie::test {
namespace {

bool becomesTrue(const std::function<bool()>& condition) {
    for (int attempt = 0; attempt < 2000; ++attempt) {
        if (condition())
            return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return false;
}

struct RunningLab {
    explicit RunningLab(std::vector<std::string> flags = {}) {
        flags.insert(flags.begin(), {"neartie-lab", "--port", std::to_string(port), "--step-ms", "0"});
        program.emplace(folder.path(), flags);
        if (!becomesTrue([&] { return fetch(endpoint, {"/health"}).ok(); }))
            throw std::runtime_error("the lab did not start");
    }

    Json get(const std::string& route) const { return parseJson(fetch(endpoint, {route}).body); }
    Json post(const std::string& route, const Json& body) const {
        return parseJson(fetch(endpoint, {route, body.dump()}).body);
    }
    bool busy() const { return get("/slots")[0]["is_processing"] == true; }

    TemporaryFolder folder;
    int port = choosePort({});
    Endpoint endpoint = Endpoint::parse("127.0.0.1:" + std::to_string(port));
    std::optional<Program> program;
};

Json keeperBody(const Json& changes = Json::object()) {
    Json body{{"prompt", "User: Tell me about the lighthouse keeper\nAssistant:"},
              {"n_predict", 48},
              {"temperature", 0},
              {"n_probs", 2},
              {"return_tokens", true}};
    body.update(changes);
    return body;
}

/// The members `key` of each request's first answer.
std::set<std::string> distinctIn(const RunningLab& lab, const std::vector<HttpRequest>& requests,
                                 std::size_t concurrency, const char* key) {
    std::set<std::string> values;
    const auto finished = [&](std::size_t, const HttpReply& reply) {
        EXPECT_TRUE(reply.ok()) << reply.error;
        const Json body = parseJson(reply.body);
        values.insert((body.is_array() ? body[0] : body).at(key).dump());
    };
    releaseRound(lab.endpoint, requests, concurrency, {.finished = finished}, {});
    return values;
}

TEST(LabProtocol, AStreamAndAChatCarryTheSameAnswer) {
    const RunningLab lab;
    const Json whole = lab.post("/completion", keeperBody());
    EXPECT_EQ(whole["stop_type"], "limit");
    EXPECT_EQ(whole["tokens"].size(), 48U);
    EXPECT_EQ(lab.post("/detokenize", {{"tokens", whole["tokens"]}})["content"], whole["content"]);

    std::istringstream stream(fetch(lab.endpoint, {"/completion", keeperBody({{"stream", true}}).dump()}).body);
    Json entries = Json::array();
    Json event;
    for (std::string line; std::getline(stream, line);)
        if (line.starts_with("data: ") && (event = parseJson(line.substr(6)))["stop"] == false)
            entries.push_back(event["completion_probabilities"][0]);
    EXPECT_EQ(entries, whole["completion_probabilities"]);
    EXPECT_EQ(event["timings"]["prompt_n"], 1);
    EXPECT_FALSE(lab.busy());

    const Json message{{"role", "user"}, {"content", "Tell me about the lighthouse keeper"}};
    const Json chat = keeperBody({{"messages", Json::array({message})}, {"logprobs", true}, {"top_logprobs", 2}});
    EXPECT_EQ(lab.post("/apply-template", chat)["prompt"], chat["prompt"]);
    EXPECT_EQ(lab.post("/v1/chat/completions", chat)["choices"][0]["logprobs"]["content"], entries);
}

TEST(LabProtocol, ForcedTokensReportRawLogprobs) {
    const RunningLab lab;
    const Json free = lab.post("/completion", keeperBody());
    const std::string grammar = "root ::= <[" + free["tokens"][0].dump() + "]> <[195]> <[169]>";
    const Json forced = lab.post("/completion", keeperBody({{"grammar", grammar}}));
    EXPECT_EQ(forced["content"], " Theé");
    EXPECT_EQ(forced["stop_type"], "eos");
    EXPECT_EQ(forced["completion_probabilities"][0], free["completion_probabilities"][0]);
    EXPECT_LT(forced["completion_probabilities"][1]["logprob"].get<double>(), -5);
}

TEST(LabProtocol, PromptsInOneRequestShareEveryStep) {
    const RunningLab lab;
    const Json prompt = keeperBody()["prompt"];
    const Json ids = lab.post("/tokenize", {{"content", prompt}, {"add_special", true}})["tokens"];
    const Json pair = lab.post("/completion", keeperBody({{"prompt", Json::array({prompt, ids})}}));
    ASSERT_EQ(pair.size(), 2U);
    EXPECT_EQ(pair[0]["completion_probabilities"], pair[1]["completion_probabilities"]);
    EXPECT_NE(pair[0]["content"], lab.post("/completion", keeperBody())["content"]);
}

TEST(LabProtocol, MixedLoadGivesSeveralTextsUnlessBatchInvariant) {
    // With other requests of varied size: slots that are always full would keep the width, and so the text, the same.
    std::vector<HttpRequest> requests;
    for (std::size_t index = 0; index < 26; ++index) {
        std::vector<Json> prompts(1 + index * index % 13, "Describe a harbour.");
        prompts.front() = keeperBody()["prompt"];
        requests.push_back({"/completion", keeperBody({{"prompt", prompts}, {"n_probs", 1}}).dump(), Seconds(120)});
    }
    EXPECT_GE(distinctIn(RunningLab({"-np", "32"}), requests, 2, "content").size(), 3U);
    const RunningLab invariant({"-np", "32", "--batch-invariant"});
    EXPECT_EQ(distinctIn(invariant, requests, 2, "completion_probabilities").size(), 1U);
}

TEST(LabProtocol, AWideRoundIsNotCappedByThreads) {
    const std::vector<HttpRequest> requests(128, {"/completion", keeperBody({{"n_probs", 0}}).dump(), Seconds(120)});
    EXPECT_EQ(
        distinctIn(RunningLab({"-np", "128", "--hold", "128", "--hold-ms", "60000"}), requests, 0, "id_slot").size(),
        128U);
}

TEST(LabProtocol, HangingUpFreesTheSlot) {
    const RunningLab lab({"--step-ms", "20"});
    for (const bool stream : {true, false}) {
        const std::string body = keeperBody({{"n_predict", 10'000}, {"stream", stream}}).dump();
        const std::jthread client(
            [&] { fetch(lab.endpoint, {.route = "/completion", .body = body, .hangUpAfter = Seconds(1)}); });
        EXPECT_TRUE(becomesTrue([&] { return lab.busy(); }));
        EXPECT_TRUE(becomesTrue([&] { return !lab.busy(); }));
    }
}

TEST(LabProtocol, ARequestOverridesTheServersDefaults) {
    const RunningLab lab({"--repeat-penalty", "1.5", "--no-cache-prompt"});
    EXPECT_EQ(lab.get("/props")["default_generation_settings"]["params"]["repeat_penalty"], 1.5);
    const Json plain = lab.post("/completion", keeperBody({{"repeat_penalty", 1}}));
    const Json penalised = lab.post("/completion", keeperBody());
    EXPECT_NE(plain["content"], penalised["content"]);
    EXPECT_EQ(penalised["timings"]["cache_n"], 0);
    EXPECT_EQ(lab.post("/completion", keeperBody({{"cache_prompt", true}}))["timings"]["prompt_n"], 1);
}

TEST(LabProtocol, BadInputGetsLlamaServersErrors) {
    const RunningLab lab;
    for (const char* body : {"{", "[]", "{}", R"({"prompt":[]})", R"({"prompt":[99999]})", R"({"prompt":7})",
                             R"({"prompt":"a","n_predict":"x"})", R"({"prompt":"a","grammar":"root ::= <[1"})",
                             R"({"prompt":"a","grammar":"root ::= <[-1]>"})", R"({"prompt":"a","stream":3})"}) {
        const HttpReply reply = fetch(lab.endpoint, {"/completion", body});
        EXPECT_EQ(reply.status, 400) << body;
        EXPECT_EQ(parseJson(reply.body)["error"]["type"], "invalid_request_error") << body;
    }
    const Json tooLong = lab.post("/completion", {{"prompt", std::string(20'000, '7')}})["error"];
    EXPECT_EQ(tooLong["type"], "exceed_context_size_error");
    EXPECT_EQ(tooLong["n_prompt_tokens"], 20'001);
    EXPECT_EQ(lab.get("/nothing")["error"]["code"], 404);
}

TEST(LabProgram, AProfileMakesEveryStartDiffer) {
    const TemporaryFolder folder;
    const auto start = [&](const char* file) {
        RunningLab lab({"--profile", folder / file});
        const std::string state = lab.post("/completion", keeperBody())["completion_probabilities"].dump();
        lab.program->signal(SIGTERM);
        EXPECT_EQ(lab.program->wait().status, 0);
        return state;
    };
    const std::set<std::string> states{start("kept"), start("kept"), start("kept")};
    EXPECT_EQ(states.size(), 3U);
    EXPECT_EQ(start("fresh"), start("another"));
}

TEST(LabProgram, RefusesABadFlagAndATakenPort) {
    const RunningLab lab;
    const auto failure = [&](const char* flag, const std::string& value) {
        const Program::Result result = Program(lab.folder.path(), {"neartie-lab", flag, value}).wait();
        EXPECT_EQ(result.status, 2);
        return result.err;
    };
    EXPECT_THAT(failure("--slots", "0"), testing::HasSubstr("--slots takes a number from 1"));
    EXPECT_THAT(failure("--slot", "1"), testing::HasSubstr("unknown flag --slot"));
    EXPECT_THAT(failure("--port", std::to_string(lab.port)), testing::HasSubstr("cannot listen"));
}

} // namespace
} // namespace neartie::test
