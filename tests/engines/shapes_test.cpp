#include "base/json.h"
#include "base/text.h"
#include "replies/reply.h"
#include "runner/live_feed.h"
#include "support/paths.h"
#include "support/payloads.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

std::vector<std::string> tokensOf(const Payload& payload) {
    std::vector<std::string> tokens;
    tokens.reserve(payload.size());
    for (std::size_t position = 0; position < payload.size(); ++position)
        tokens.emplace_back(payload.bytes(payload.chosen(position)));
    return tokens;
}

/// Checks each position against the file's own list, which `pointer` leads to.
void expectAsListed(const Path& file, const std::string& pointer) {
    SCOPED_TRACE(file);
    const std::string body = readFile(file);
    const Json listed = Json::parse(body).at(Json::json_pointer(pointer));
    const Answer answer = parseReply(body).answer;
    EXPECT_TRUE(answer.whole()) << answer.error;
    EXPECT_EQ(answer.payload->grade(), Grade::Bits);
    const Payload& payload = *answer.payload;
    const bool legacy = listed.is_object();
    ASSERT_EQ(payload.size(), legacy ? listed.at("tokens").size() : listed.size());
    for (std::size_t at = 0; at < payload.size(); ++at) {
        const Entry& chosen = payload.chosen(at);
        const std::string name = legacy ? listed["tokens"][at] : listed[at]["token"];
        const Json& value = legacy ? listed["token_logprobs"][at] : listed[at]["logprob"];
        EXPECT_EQ(chosen.logprob.value(), value.get<float>());
        EXPECT_EQ(payload.top(at).size(), (legacy ? listed["top_logprobs"][at] : listed[at]["top_logprobs"]).size());
        EXPECT_EQ(name.starts_with("token_id:") ? fmt::format("token_id:{}", chosen.id)
                                                : std::string(payload.bytes(chosen)),
                  name);
    }
}

/// Three tokens, as SGLang streams them.
std::string sglangStream(bool cumulative) {
    const std::vector<std::string> triples{R"([-0.25,5,"a"])", R"([-0.5,5,"a"])", R"([null,7,"b"])"};
    std::string body;
    for (std::size_t count = 1; count <= 3; ++count) {
        const std::size_t first = cumulative ? 0 : count - 1;
        body += fmt::format(R"(data: {{"text":"{}","meta_info":{{"completion_tokens":{},"finish_reason":{},)"
                            R"("output_token_logprobs":[{}]}}}})"
                            "\n\n",
                            std::string("aab").substr(first, count - first), count,
                            count == 3 ? R"({"type":"length"})" : "null",
                            join(std::span(triples).subspan(first, count - first), ","));
    }
    return body + "data: [DONE]\n\n";
}

TEST(Shapes, RecordedRepliesGiveTheirTokensAndValues) {
    const Path folder = fixture("replies");
    for (const std::string name : {"chat", "chat_eos", "generate", "generate_a", "generate_b", "generate_unicode"})
        expectAsListed(folder / ("ollama_" + name + ".json"), "/logprobs");
    for (const std::string name : {"", "_textkeys", "_unicode", "_unicode_textkeys"})
        expectAsListed(folder / ("vllm_completions" + name + ".json"), "/choices/0/logprobs");
    for (const char* name : {"vllm_chat.json", "vllm_chat_eos.json", "llamacpp_chat_cold.json"})
        expectAsListed(folder / name, "/choices/0/logprobs/content");
    for (const char* name : {"llamacpp_completion_cold.json", "llamacpp_completion_warm.json"})
        expectAsListed(folder / name, "/completion_probabilities");
    EXPECT_EQ(recordedReply("ollama_v1completions.json").payload->grade(), Grade::Text);
    EXPECT_EQ(recordedReply("ollama_generate_repeat.json").outcome, Outcome::Cut);
    for (const char* name : {"ollama_error.json", "vllm_error.json"})
        EXPECT_THAT(recordedReply(name).error, testing::HasSubstr("logprobs"));
}

TEST(Shapes, PublicRepliesGiveTheirTokensAndValues) {
    const Path folder = sourceFolder().parent_path() / "shared" / "replies" / "public";
    if (!exists(folder))
        GTEST_SKIP() << "SKIPPED: other projects' replies are not in " << folder;
    expectAsListed(folder / "ollama_chat.json", "/logprobs");
    expectAsListed(folder / "openai_completions_legacy.json", "/choices/0/logprobs");
    for (const char* name : {"openai_chat.json", "llamacpp_chat.json"})
        expectAsListed(folder / name, "/choices/0/logprobs/content");
    EXPECT_EQ(parseReply(readFile(folder / "ollama_chat.json")).answer.counts.reusedTokens, 30);
    const PayloadPtr streamed = parseReply(readFile(folder / "openai_chat_stream.sse")).answer.payload;
    ASSERT_THAT(tokensOf(*streamed), testing::ElementsAre("Foo", "!"));
    EXPECT_EQ(streamed->chosen(1).logprob.value(), -0.26638845F);
}

TEST(Shapes, AStreamEqualsItsUnstreamedTwin) {
    for (const auto& [whole, stream] : {std::pair("ollama_chat.json", "ollama_chat_stream.ndjson"),
                                        std::pair("ollama_generate.json", "ollama_generate_stream.ndjson"),
                                        std::pair("vllm_completions.json", "vllm_completions_stream.sse")}) {
        EXPECT_TRUE(recordedReply(stream).whole()) << stream;
        EXPECT_EQ(recordedReply(stream).payload->fingerprint(), recordedReply(whole).payload->fingerprint()) << stream;
    }
    const Answer cumulative = parseReply(sglangStream(true)).answer;
    EXPECT_TRUE(cumulative.whole());
    EXPECT_EQ(cumulative.payload->text(), "aab");
    ASSERT_EQ(cumulative.payload->size(), 3U);
    EXPECT_EQ(cumulative.payload->chosen(2).logprob, Logprob::null());
    EXPECT_EQ(cumulative.payload->fingerprint(), parseReply(sglangStream(false)).answer.payload->fingerprint());
}

TEST(Shapes, AStreamSplitAtEveryByteGivesTheSameTokensAndIsWholeOnlyAtItsEnd) {
    std::vector<std::string> bodies{sglangStream(true), sglangStream(false)};
    for (const char* name :
         {"ollama_chat_stream.ndjson", "ollama_generate_stream.ndjson", "vllm_completions_stream.sse"})
        bodies.push_back(readFile(fixture("replies") / name));
    for (const std::string& body : bodies) {
        LiveFeed feed;
        feed.beginRound({.background = {false}});
        std::vector<std::string> live;
        for (std::size_t size = 1; size <= body.size(); ++size) {
            feed.push(0, body.substr(size - 1, 1));
            for (const LiveUpdate& update : feed.drain())
                for (const LiveTokens& copy : update.copies)
                    live.insert(live.end(), copy.tokens.begin(), copy.tokens.end());
            // Parsing every prefix takes the square of the length, so this keeps to the ends of lines and a sample.
            if (size % 61 != 0 && size + 300 < body.size() && !contains(body.substr(size - 1, 2), "\n"))
                continue;
            // Only the end marker and the counts may be missing from a stream that is taken to be whole.
            const Answer sofar = parseReply(body.substr(0, size)).answer;
            ASSERT_TRUE(sofar.whole() || size < trim(body).size()) << body.substr(0, size);
            ASSERT_TRUE(!sofar.whole() ||
                        sofar.payload->fingerprint() == parseReply(body).answer.payload->fingerprint())
                << body.substr(0, size);
        }
        EXPECT_EQ(live, tokensOf(*parseReply(body).answer.payload));
    }
}

TEST(Shapes, OnlyTheForcedPositionsOfAScoredPromptAreTheAnswer) {
    Json reply = Json::parse(readFile(fixture("replies") / "vllm_prompt_logprobs.json"));
    const PayloadPtr saved = parseReply(reply.dump()).answer.payload;
    ASSERT_EQ(saved->size(), 16U);
    EXPECT_EQ(saved->chosen(0).id, 1980);
    EXPECT_EQ(saved->chosen(0).logprob.value(), -8.900266647338867);
    reply["id"] = "cmpl-neartie-forced-2-1f";
    const Answer forced = parseReply(reply.dump(), {.maxTokens = 2}).answer;
    EXPECT_TRUE(forced.whole());
    ASSERT_THAT(tokensOf(*forced.payload), testing::ElementsAre(" lived", " a"));
    EXPECT_EQ(forced.payload->chosen(1).logprob, recordedReply("vllm_completions.json").payload->chosen(0).logprob);
}

TEST(Shapes, AnAbortFailsAndOllamasPlaceholderIsNoMeasurement) {
    const char* aborted = R"({"text":"ab","meta_info":{"finish_reason":{"type":"abort","message":"full"}}})";
    EXPECT_EQ(parseReply(aborted).answer.outcome, Outcome::Failed);
    const char* drafted = R"({"response":"a","done":true,"logprobs":[{"token":"a","logprob":0}]})";
    EXPECT_EQ(parseReply(drafted).answer.payload->grade(), Grade::Tokens);
}

} // namespace
} // namespace neartie::test
