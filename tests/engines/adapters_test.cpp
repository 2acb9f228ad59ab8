// Fakes written from each engine's documented protocol.
#include "engines/scripted_server.h"

#include "model/request_body.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace neartie::test {
namespace {

constexpr const char* ChatRoute = "/v1/chat/completions";

// Masking keeps such a salt, and a reproducer draws it anew, so that its cold read stays cold.
TEST(Salts, OfNeartieAreRecognised) {
    EXPECT_TRUE(isSaltOfNeartie(freshSalt()));
    EXPECT_FALSE(isSaltOfNeartie("team-blue"));
}

Scripted plainChat(const Received& request) {
    return threeTokens(request);
}

Json sglangAnswer(const Json& request, const Json& ids) {
    const auto triple = [](int id) { return Json::array({-0.125 * id, id, std::to_string(id)}); };
    const bool scoring = request.contains("logprob_start_len");
    const std::string side = scoring ? "input" : "output";
    Json meta{{"finish_reason", {{"type", "length"}}},
              {"completion_tokens", scoring ? 0 : 3},
              {"cached_tokens", request.contains("cache_salt") ? 0 : 2}};
    const Json listed =
        scoring ? Json(ids.begin() + request["logprob_start_len"].get<int>(), ids.end()) : Json{7, 8, 9};
    for (const Json& id : listed) {
        meta[side + "_token_logprobs"].push_back(triple(id));
        meta[side + "_top_logprobs"].push_back(Json::array({triple(id), triple(40)}));
    }
    if (scoring)
        meta["input_token_logprobs"][0][0] = meta["input_top_logprobs"][0] = nullptr;
    return {{"text", scoring ? "" : "789"}, {"meta_info", meta}};
}

Scripted sglangGenerate(const Received& request) {
    const Json& ids = request.body.at("input_ids");
    Json reply;
    if (ids.front().is_array())
        for (const Json& each : ids)
            reply.push_back(sglangAnswer(request.body, each));
    else
        reply = sglangAnswer(request.body, ids);
    return {request.body.at("stream") == true ? "data: " + reply.dump() + "\n\ndata: [DONE]\n\n" : reply.dump()};
}

ScriptedServer::Routes oneBitRoutes() {
    return {{"/props", always(R"({"total_slots":4})")},
            {"/metrics", always("onebit_up{device=\"cpu\"} 1\n")},
            {"/apply-template", always(R"({"prompt":"rendered"})")},
            {"/tokenize", always(R"({"tokens":[20,21,22]})")},
            {"/v1/completions", plainChat}};
}

TEST(Adapters, SglangIsReadColdPinnedAndForcedAndNeverAskedForItsHealth) {
    const ScriptedServer server(
        {{"/get_model_info", always(R"({"model_path":"m"})")},
         {"/server_info", always(R"({"version":"0.5","api_key":"hidden"})")},
         {"/get_load", always(R"([{"num_reqs":0}])")},
         {"/tokenize", always(R"({"tokens":[1,2,3]})")},
         {"/generate", sglangGenerate},
         {ChatRoute, always(R"({"choices":[{"message":{"content":"789"},"finish_reason":"length"}]})")}});
    Study study = server.study({"repeat", "cache", "pinned", "forced"});
    study.request.extra = R"({"top_k":1})";
    const Measured run(study);
    EXPECT_EQ(run.recording.starts.front().engine, "sglang");
    EXPECT_EQ(run.arm().failed, 0U);
    EXPECT_EQ(run.probe("repeat").condition.witness, Witness::Shown);
    EXPECT_EQ(run.probe("cache").condition.witness, Witness::Shown);
    EXPECT_EQ(run.cell("pinned", 2).answers.size(), 4U);
    ASSERT_TRUE(run.arm().forced());
    EXPECT_EQ(run.arm().forced()->positionsAlone, 3U);
    EXPECT_EQ(run.arm().forced()->driftAlone, 0.0);
    const std::vector<Received> sent = server.received("/generate");
    EXPECT_NE(sent[0].body["cache_salt"], sent[1].body["cache_salt"]);
    EXPECT_EQ(sent[0].body["sampling_params"]["top_k"], 1);
    EXPECT_TRUE(server.received("/health").empty());
    EXPECT_TRUE(server.received("/flush_cache").empty());
}

TEST(Adapters, StrataGivesDecimalsOrTextIfItRefusesLogprobs) {
    for (const bool batchSlots : {false, true}) {
        const ScriptedServer server(
            {{"/props", always(R"({"total_slots":1})")},
             {"/health", always(R"({"service":"strata"})")},
             {ChatRoute, [&](const Received& request) {
                  if (batchSlots && request.body.contains("logprobs"))
                      return Scripted{R"({"error":{"message":"logprobs need max_tokens 1"}})", 400};
                  return threeTokens(request, -0.143422);
              }}});
        const Measured run(server.study());
        EXPECT_EQ(run.recording.starts.front().engine, "strata");
        EXPECT_EQ(run.arm().evidence, batchSlots ? Grade::Text : Grade::Decimals);
        EXPECT_EQ(run.recording.starts.front().notes.size(), batchSlots ? 1U : 0U);
        EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen);
    }
}

TEST(Adapters, OneBitIsReadColdWithoutTheNativeRoute) {
    const ScriptedServer server(oneBitRoutes());
    const Measured run(server.study());
    EXPECT_EQ(run.recording.starts.front().engine, "1bit");
    EXPECT_EQ(run.arm().evidence, Grade::Bits);
    EXPECT_EQ(server.received("/v1/completions").at(0).body["prompt"], "rendered");
    EXPECT_EQ(server.received("/v1/completions").at(0).body["cache_prompt"], false);
}

TEST(Adapters, AnAnswerThatIgnoresItsForcedTokensFails) {
    const ScriptedServer server(oneBitRoutes());
    Study study = server.study({"repeat", "forced"});
    study.forcedText = "other words";
    const Measured run(study);
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_TRUE(std::ranges::any_of(run.recording.answers, [](const Answer& answer) {
        return answer.failed() && answer.error.find("did not score") != std::string::npos;
    }));
}

TEST(Adapters, AnOldLlamaServerGetsTheChatRouteAndNoClaimToPinOrForce) {
    const ScriptedServer server({{"/props", always(R"({"total_slots":1})")}, {ChatRoute, plainChat}});
    const Measured run(server.study());
    EXPECT_EQ(run.recording.starts.front().engine, "llama.cpp");
    EXPECT_EQ(run.recording.starts.front().capabilities, Capabilities{.coldRead = true});
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen);
}

TEST(Adapters, OllamaGetsTheLoadedModelAndMergedOptions) {
    const ScriptedServer server({{"/api/version", always(R"({"version":"0.24.0"})")},
                                 {"/api/tags", always(R"({"models":[{"name":"idle"},{"name":"loaded"}]})")},
                                 {"/api/ps", always(R"({"models":[{"name":"loaded"}]})")},
                                 {"/api/chat", always(R"({"message":{"content":"a"},"done":true})")}});
    Study study = server.study();
    study.request.extra = R"({"options":{"num_thread":1},"top_k":1})";
    EXPECT_EQ(Measured(study).findings.verdict, Verdict::NoDifferenceSeen);
    const Json sent = server.received("/api/chat").at(0).body;
    EXPECT_EQ(sent["model"], "loaded");
    EXPECT_EQ(sent["options"]["num_predict"], 3);
    EXPECT_EQ(sent["options"]["num_thread"], 1);
    EXPECT_EQ(sent["options"]["top_k"], 1);
}

TEST(Adapters, AVllmWithoutSaltsHasNoColdReadAndABusyOneIsNotAlone) {
    const ScriptedServer server({{"/v1/models", always(R"({"data":[{"id":"m","owned_by":"vllm"}]})")},
                                 {"/openapi.json", always(R"({"max_tokens":{}})")},
                                 {"/metrics", always("vllm:num_requests_running{engine=\"0\"} 1.0\n")},
                                 {ChatRoute, plainChat}});
    const Measured run(server.study());
    EXPECT_EQ(run.recording.starts.front().engine, "vllm");
    EXPECT_FALSE(run.recording.starts.front().capabilities.coldRead);
    EXPECT_EQ(run.probe("repeat").condition.witness, Witness::Refuted);
}

TEST(Hosted, AKeyGoesOverTlsOnlyToATrustedServer) {
    const TemporaryFolder folder;
    const ScriptedServer server({{ChatRoute, plainChat}}, folder / "certificate.pem");
    Study study = server.study();
    study.arms[0].apiKeyEnv = "NEARTIE_TEST_KEY";
    setenv("NEARTIE_TEST_KEY", "a-made-up-key", 1);
    EXPECT_THAT(Measured(study).recording.starts.front().error, testing::HasSubstr("certificate"));
    EXPECT_TRUE(server.received("/v1/models").empty());
    unsetenv("CURL_CA_BUNDLE");
    setenv("SSL_CERT_FILE", (folder / "certificate.pem").c_str(), 1);
    const Measured run(study);
    unsetenv("SSL_CERT_FILE");
    EXPECT_EQ(run.recording.starts.front().engine, "openai");
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen);
    EXPECT_EQ(server.received(ChatRoute).at(0).authorization, "Bearer a-made-up-key");
    EXPECT_TRUE(server.received("/health").empty());
}

TEST(Hosted, ARateLimitIsWaitedOutButNeverRetriedInARound) {
    const Scripted limited{R"({"error":{"message":"slow down"}})", 429, {{"Retry-After", "1"}}};
    int listings = 0;
    int answers = 0;
    const ScriptedServer server(
        {{"/v1/models", [&](const Received&) { return ++listings == 1 ? limited : Scripted{R"({"data":[]})"}; }},
         {ChatRoute, [&](const Received& request) { return ++answers == 2 ? limited : threeTokens(request); }}});
    const Measured run(server.study());
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_EQ(run.arm().failed, 1U);
    const std::vector<Received> asked = server.received("/v1/models");
    const std::vector<Received> sent = server.received(ChatRoute);
    EXPECT_GE(asked.at(1).at - asked.at(0).at, Seconds(1));
    EXPECT_GE(sent.at(2).at - sent.at(1).at, Seconds(1));
    EXPECT_EQ(sent.size(), run.recording.answers.size());
}

} // namespace
} // namespace neartie::test
