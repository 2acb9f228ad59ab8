#include "cli/cli_fixture.h"

#include "base/text.h"
#include "import/reply_file.h"
#include "support/paths.h"

#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

using testing::HasSubstr;

class Diff : public Cli {
protected:
    static std::string saved(const std::string& name) { return readFile(fixture("replies") / name); }

    /// The JSON, with the exit status added.
    Json diff(const std::vector<std::string>& contents, const std::string& extension = "") const {
        std::string words = "diff --json";
        for (std::size_t index = 0; index < contents.size(); ++index) {
            write(std::to_string(index) + extension, contents[index]);
            words += " " + std::to_string(index) + extension;
        }
        const auto result = run(words);
        Json json = parseJson(result.out);
        json["status"] = result.status;
        return json;
    }

    const std::string m_cold = saved("llamacpp_completion_cold.json");
    const std::string m_warm = saved("llamacpp_completion_warm.json");
};

TEST_F(Diff, GivesTheMarksOfARealPair) {
    Json json = diff({m_cold, m_warm});
    EXPECT_EQ(json["status"], 1);
    EXPECT_EQ(json["relation"], "tokens-differ");
    EXPECT_EQ(json["lengths"], Json::array({40, 40}));
    EXPECT_EQ(json["first_bit"], 0);
    EXPECT_EQ(json["first_fork"], 33);
    EXPECT_EQ(json["fork_kind"], "near-tie");
}

TEST_F(Diff, OneAnswerIsIdenticalInEveryWayOfSavingIt) {
    const std::string stream = saved("llamacpp_chat_cold_stream.sse");
    const std::string text = textOf(parseJson(m_cold)["content"]);
    for (const std::string& other :
         {dumpJson(parseJson(m_cold), 2), "\xEF\xBB\xBF\n" + m_cold, stream, replaceAll(stream, "\n", "\r\n"),
          replaceAll(stream, "\n\n", "\n"), replaceAll(m_cold, "29604", "29604.0"),
          replaceAll(m_cold, "-0.1434222012758255", "\"-0.1434222\""),
          "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nServer: x\r\n\r\n" + m_cold, text + "\n"}) {
        Json json = diff({m_cold, other});
        EXPECT_EQ(json["relation"], "identical") << other.substr(0, 60) << json;
        EXPECT_EQ(json["evidence"], other == text + "\n" ? "text" : "bits");
        EXPECT_EQ(json["status"], 0);
    }
}

TEST_F(Diff, ACutStreamIsCutShortAndAThirdFileCounts) {
    const std::string stream = saved("llamacpp_completion_cold_stream.sse");
    Json json = diff({stream, stream.substr(0, 5000)});
    EXPECT_EQ(json["relation"], "cut-short");
    EXPECT_EQ(json["status"], 3);
    json = diff({m_cold, stream, m_warm});
    EXPECT_EQ(json["relation"], "identical");
    EXPECT_EQ(json["states"][2]["state"], "b");
    EXPECT_EQ(json["status"], 1);
}

TEST_F(Diff, ASavedErrorIsNeverComparedAsText) {
    for (const std::string& error :
         {saved("llamacpp_error_context.json"), saved("decisio_error.json"), std::string("HTTP/2 502\n\nBad gateway"),
          std::string("<html><h1>504</h1></html>")}) {
        Json json = diff({error, error}, ".txt");
        EXPECT_EQ(json["status"], 2);
        EXPECT_THAT(textOf(json["error"]), HasSubstr("saved error"));
    }
    EXPECT_EQ(diff({m_cold.substr(0, 900), m_cold.substr(0, 900)})["status"], 2);
}

TEST_F(Diff, JoinsBatchesOnTheirCustomIds) {
    const auto line = [](const std::string& id, const std::string& body) {
        return dumpJson({{"custom_id", id}, {"response", {{"status_code", 200}, {"body", parseJson(body)}}}}) + "\n";
    };
    const std::string batch = line("a", m_cold) + line("b", m_warm);
    EXPECT_EQ(diff({batch, line("b", m_warm) + line("a", m_cold)})["status"], 0);
    EXPECT_EQ(diff({batch, line("b", m_cold) + line("a", m_cold)})["first_fork"], 33);
    EXPECT_EQ(diff({batch, line("a", m_cold)})["status"], 3);
    EXPECT_THAT(textOf(diff({batch, batch + batch})["error"]), HasSubstr("line 3"));
}

TEST_F(Diff, ComparesDecisionsOnTheQuestionsTheyShare) {
    Json json = diff({saved("decisio_systemone_a.json"), saved("decisio_systemone_b.json")});
    EXPECT_EQ(json["relation"], "logprobs-differ");
    EXPECT_EQ(json["positions_compared"], 1);
    EXPECT_DOUBLE_EQ(json["max_abs_drift"], 0.568511130895405 - 0.5530597444936879);
    const std::string reply = saved("decisio_systemone.json");
    EXPECT_EQ(diff({reply, replaceAll(reply, "0.6341894349613317", "0.6341894349613318")})["status"], 1);
}

TEST_F(Diff, NeverCallsDecisionsIdenticalThatAnswerOtherQuestions) {
    Json fewer = parseJson(saved("decisio_systemone.json"));
    fewer["answers"].erase(fewer["answers"].begin().key());
    EXPECT_EQ(diff({saved("decisio_systemone.json"), dumpJson(fewer)})["relation"], "cut-short");
    EXPECT_EQ(diff({saved("decisio_systemone.json"), m_cold})["status"], 2);
}

TEST_F(Diff, TellsAnotherTextOfTheSameLengthFromACutOne) {
    Json spaced = parseJson(m_cold);
    spaced["content"] = textOf(spaced["content"]) + " ";
    EXPECT_EQ(diff({m_cold, dumpJson(spaced)})["relation"], "text-differs");
}

TEST_F(Diff, SaysWhatElseDiffersBetweenTwoRepliesBeforeJudgingTheirFork) {
    Json reply = parseJson(saved("vllm_chat.json"));
    reply["system_fingerprint"] = "fp_a";
    write("a.json", dumpJson(reply));
    reply["model"] = "another";
    reply["system_fingerprint"] = "fp_b";
    reply["usage"]["prompt_tokens"] = 310;
    reply["choices"][0]["logprobs"]["content"][0]["token"] = "token_id:7";
    reply["choices"][0]["token_ids"][0] = 7;
    reply["choices"][0]["message"]["content"] = "Other words";
    write("b.json", dumpJson(reply));
    const auto result = run("diff a.json b.json");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, testing::AllOf(HasSubstr("another"), HasSubstr("fp_a and fp_b"), HasSubstr("310"),
                                           testing::Not(HasSubstr("uspicious"))));
}

TEST_F(Diff, ComparesReasoningUnderEachOfItsNames) {
    for (const char* field :
         {R"("reasoning_text": "WORD")", R"("thinking": "WORD")", R"("reasoning_details": [{"text": "WORD"}])"}) {
        const std::string reply =
            std::string(R"({"choices": [{"finish_reason": "stop", "message": {"content": "a", )") + field + "}}]}";
        EXPECT_EQ(diff({reply, replaceAll(reply, "WORD", "other")})["relation"], "text-differs") << field;
    }
}

TEST(PublicReplies, OfTgiAndDecisioReadWithTheirValues) {
    const Path folder = sourceFolder() / "../shared/replies/public";
    if (!exists(folder))
        GTEST_SKIP() << "SKIPPED: the public sample replies are not beside the checkout";
    const PayloadPtr tgi = readReplyFile(folder / "tgi_generate.json").front().items.at(0).answer.payload;
    EXPECT_EQ(tgi->size(), 10U);
    EXPECT_EQ(tgi->chosen(0).id, 363);
    EXPECT_EQ(tgi->chosen(0).logprob.value(), -1.53515625);
    const PayloadPtr decision = readReplyFile(folder / "decisio_systemone.json").front().items.at(0).answer.payload;
    EXPECT_EQ(decision->text(), "urgent: yes\ncategory: access\nimpact: 2\n");
    EXPECT_EQ(decision->chosen(0).logprob.value(), 0.9002220312843632);
}

} // namespace
} // namespace neartie::test
