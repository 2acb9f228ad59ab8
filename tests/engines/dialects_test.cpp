// Where servers depart from the API that they imitate. Each server here follows its engine's source.
#include "base/text.h"
#include "replies/reply.h"
#include "scripted_server.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;

constexpr const char* Chat = "/v1/chat/completions";

Scripted answer(const Received& request) {
    return threeTokens(request);
}

std::set<std::string> valuesSent(const ScriptedServer& server, const std::string& route, const char* key) {
    std::set<std::string> values;
    for (const Received& each : server.received(route))
        values.insert(member(each.body, key).is_string() ? textOf(each.body[key]) : dumpJson(member(each.body, key)));
    return values;
}

using Values = std::set<std::string>;

TEST(Dialects, AmongSeveralModelsTheLoadedOneIsUsedAndNoneIsGuessed) {
    const std::string models =
        R"({"data":[{"id":"a","owned_by":"llama-swap"},{"id":"b","status":{"value":"loaded"}}]})";
    const ScriptedServer swap({{"/v1/models", always(models)}, {Chat, answer}});
    const Measured loaded(swap.study());
    EXPECT_EQ(valuesSent(swap, Chat, "model"), Values{"b"});

    const ScriptedServer gateway({{"/v1/models", always(replaceAll(models, "loaded", "unloaded"))}, {Chat, answer}});
    EXPECT_THAT(verdictOf(Measured(gateway.study()).text), HasSubstr("which one you mean: a, b"));
    EXPECT_TRUE(gateway.received(Chat).empty());
}

TEST(Dialects, MlxIsAskedForItsLaunchedModelWithoutAStreamOrASeed) {
    const ScriptedServer server(
        {{"/v1/models",
          [](const Received&) {
              return Scripted{R"({"data":[{"id":"cached"}]})", 200, {{"Server", "BaseHTTP/0.6 Python/3.12"}}};
          }},
         {"/props",
          [](const Received&) {
              return Scripted{"Not Found", 404};
          }},
         {Chat, answer}});
    const Measured run(server.study({"repeat", "neighbours"}));
    EXPECT_EQ(run.arm().engine, "mlx");
    EXPECT_EQ(valuesSent(server, Chat, "model"), Values{"default_model"});
    EXPECT_EQ(valuesSent(server, Chat, "seed"), Values{"null"});
    for (const Received& each : server.received(Chat))
        EXPECT_FALSE(each.body.contains("logprobs") && each.body["stream"] == true);
}

TEST(Dialects, AServerThatImitatesAnotherIsTakenAtItsOwnWord) {
    for (const std::string owner : {"koboldcpp", "tabbyAPI"}) {
        const ScriptedServer server({{"/v1/models", always(R"({"data":[{"id":"m","owned_by":")" + owner + "\"}]}")},
                                     {"/props", always(R"({"total_slots":1})")},
                                     {"/api/version", always(R"({"version":"0.7.0"})")},
                                     {"/api/tags", always(R"({"models":[]})")},
                                     {Chat, answer}});
        EXPECT_EQ(Measured(server.study()).arm().engine, "openai") << owner;
    }
}

TEST(Dialects, ALlamaRouterIsToldTheModelInEveryRequest) {
    const auto props = [](const Received& request) {
        return Scripted{request.target == "/props?model=org%2Fb" ? R"({"total_slots":3,"model_path":"b.gguf"})"
                                                                 : R"({"role":"router","model_path":"none"})"};
    };
    const ScriptedServer server(
        {{"/v1/models",
          always(R"({"data":[{"id":"a","owned_by":"llamacpp"},{"id":"org/b","status":{"value":"loaded"}}]})")},
         {"/props", props},
         {Chat, answer}});
    const Measured run(server.study());
    EXPECT_EQ(valueOf(run.recording.starts.front().facts, "Model"), "b.gguf");
    EXPECT_EQ(valuesSent(server, "/apply-template", "model"), Values{"org/b"});
    EXPECT_EQ(valuesSent(server, Chat, "model"), Values{"org/b"});
}

TEST(Dialects, SglangGetsItsAdapterAndItsSamplingFieldsWhereItReadsThem) {
    const ScriptedServer server(
        {{"/model_info", always(R"({"model_path":"base"})")},
         {"/v1/models", always(R"({"data":[{"id":"base"},{"id":"tuned","parent":"base"}]})")},
         {"/v1/loads", always(R"({"loads":[{"num_running_reqs":0,"num_waiting_reqs":0}]})")},
         {"/generate",
          always(R"({"text":"abc","meta_info":{"finish_reason":{"type":"stop"},"spec_num_proposed_drafts":7}})")}});
    Study study = server.study();
    study.arms[0].model = "tuned";
    study.request = {.maxTokens = 3, .chat = false, .extra = R"({"ebnf":"g"})"};
    const Measured run(study);
    EXPECT_EQ(valuesSent(server, "/generate", "lora_path"), Values{"tuned"});
    EXPECT_EQ(server.received("/generate").front().body["sampling_params"]["ebnf"], "g");
    EXPECT_EQ(run.probe("repeat").condition.witness, Witness::Shown);
    EXPECT_EQ(run.recording.answers.front().counts.draftedTokens, 7);

    const char* scored =
        R"({"text":"","meta_info":{"finish_reason":{"type":"length"},"completion_tokens":0,)"
        R"("input_token_logprobs":[[null,1,"a"],[-1.5,2,"b"]],"output_token_logprobs":[[-0.5,3,"c"]]}})";
    EXPECT_EQ(parseReply(scored).answer.payload->size(), 1U);
}

TEST(Dialects, EventsOfProxiesAndHostedServersAreRead) {
    const auto events = [](const std::vector<std::string>& frames) {
        return "data: " + join(frames, "\n\ndata: ") + "\n\n";
    };
    const std::string last = R"({"id":"1","choices":[{"index":0,"delta":{"content":"a"},"finish_reason":"stop"}]})";
    const Answer swapped = parseReply(events({R"({"choices":[{"delta":{"reasoning_content":"━━━━━"}}]})",
                                              R"({"choices":[{"delta":{"reasoning_content":"llama"}}]})", last}))
                               .answer;
    EXPECT_EQ(swapped.payload->text(), "a");
    // transformers serve sends no [DONE].
    EXPECT_TRUE(swapped.whole());
    EXPECT_FALSE(parseReply(events({last}), {.transportError = "connection reset"}).answer.whole());

    const Answer together =
        parseReply(
            events(
                {R"({"choices":[{"text":"a","delta":{"content":"a","token_id":7},"logprobs":-0.25,"top_logprobs":{"a":-0.25,"b":-2},"finish_reason":"eos"}]})"}))
            .answer;
    EXPECT_EQ(together.payload->text(), "a");
    EXPECT_EQ(together.payload->chosen(0).id, 7);
    EXPECT_EQ(together.payload->margin(0), 1.75);

    const char* routed =
        R"({"choices":[],"openrouter_metadata":{"endpoints":{"available":[{"provider":"p"},{"provider":"q","selected":true}]}}})";
    EXPECT_EQ(parseReply(events({last, routed})).answer.responder.provider, "q");
}

TEST(Dialects, TogetherAnd1bitGetTheirOwnFields) {
    for (const auto& [engine, key, value] :
         {std::tuple{"together", "logprobs", 5}, {"1bit", "repetition_penalty", 1}}) {
        const ScriptedServer server({{Chat, answer}});
        Study study = server.study();
        study.arms[0].engine = engine;
        const Measured run(study);
        EXPECT_EQ(member(server.received(Chat).front().body, key), value) << engine;
    }
}

TEST(Dialects, ARedirectIsFollowedWithTheKeyOnlyWithinTheHost) {
    const ScriptedServer target({{Chat, answer}});
    for (const std::string host : {"127.0.0.1", "localhost"}) {
        const std::string location = replaceAll(target.url(), "127.0.0.1", host) + Chat;
        const ScriptedServer front({{Chat, [&](const Received&) {
                                         return Scripted{"", 307, {{"Location", location}}};
                                     }}});
        Study study = front.study({"repeat", "width"});
        study.arms[0].pastedKey = "secret-key";
        const std::size_t before = target.received(Chat).size();
        const Measured run(study);
        if (host == "localhost") {
            EXPECT_THAT(run.story(), HasSubstr("another host"));
            EXPECT_EQ(target.received(Chat).size(), before);
        } else {
            EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen) << run.story();
            EXPECT_EQ(target.received(Chat).back().authorization, "Bearer secret-key");
        }
    }
}

TEST(Dialects, A503ThatNamesATimeIsWaitedOutAndARefusedTemperatureGetsAHint) {
    int asked = 0;
    const ScriptedServer server(
        {{"/props",
          [&](const Received&) {
              return ++asked == 1 ? Scripted{"", 503, {{"Retry-After", "0"}}}
                                  : Scripted{R"({"build_info":"neartie-lab"})"};
          }},
         {Chat, [](const Received&) {
              return Scripted{R"({"error":"Unsupported value: 'temperature' does not support 0"})", 400};
          }}});
    const Measured run(server.study());
    EXPECT_EQ(run.arm().engine, "lab");
    EXPECT_THAT(run.recording.starts.front().error, HasSubstr("reasoning_effort"));
}

TEST(Dialects, RepliesThatAreEmptyOrNeverEndAreGivenUpAfterThree) {
    for (const char* body : {R"({"choices":[{"text":"","finish_reason":"stop"}]})",
                             "data: {\"choices\":[{\"text\":\"on and on\"}]}\n\n"}) {
        const ScriptedServer server({{Chat, always(body)}});
        EXPECT_THAT(Measured(server.study()).recording.starts.front().error, HasSubstr("given up")) << body;
        EXPECT_EQ(server.received(Chat).size(), 3U);
    }
}

} // namespace
} // namespace neartie::test
