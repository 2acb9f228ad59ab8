// Files that say more, or something else, than they seem to at first sight.

#include "cli/cli_fixture.h"

#include "base/json.h"
#include "base/text.h"
#include "import/curl_command.h"
#include "store/prompt_file.h"
#include "support/paths.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

using testing::HasSubstr;

class Misread : public Cli {
protected:
    void SetUp() override { copy(fixture("inputs/results"), m_folder.path()); }
    Json diff(const std::string& files) const { return parseJson(run("diff --json " + files).out); }

    static std::string sample(const std::string& id, const Json& context, double temperature, const std::string& text) {
        const Json request{{"arg_0", context}, {"arg_1", {{"temperature", temperature}, {"until", {"Q:"}}}}};
        return fmt::format(R"({{"doc_id": {}, "arguments": {{"gen_args_0": {}}}, "resps": [["{}"]]}})"
                           "\n",
                           id, dumpJson(request), text);
    }
};

TEST_F(Misread, TiedScoresThatComeInAnotherOrderDiffer) {
    EXPECT_EQ(diff("rerank-a.json rerank-b.json")["vectors"]["order_changed"], true);
    EXPECT_EQ(run("diff rerank-a.json rerank-b.json").status, 1);
    EXPECT_EQ(run("diff rerank-b.json rerank-b.json").status, 0);
}

TEST_F(Misread, ACsvFileGivesThePromptsOfItsJsonlAndNamesTheColumnsThatItDoesNotUse) {
    const PromptSet alpaca = loadPrompts(m_folder / "alpaca.csv");
    write(
        "alpaca.jsonl",
        R"({"instruction": "Translate to French", "input": "Good morning"} {"instruction": "Translate to French", "input": "Good night"})");
    EXPECT_EQ(alpaca.prompts, loadPrompts(m_folder / "alpaca.jsonl").prompts);
    EXPECT_EQ(alpaca.note, "The prompts of alpaca.csv were read without `output`.");

    write("system.csv", "id,System_Prompt,Prompt,top_k\n1,Be brief.,a 5\" nail,3\n");
    write("system.jsonl", R"({"system_prompt": "Be brief.", "prompt": "a 5\" nail", "top_k": 3})");
    const PromptSet set = loadPrompts(m_folder / "system.csv");
    EXPECT_EQ(set.prompts, loadPrompts(m_folder / "system.jsonl").prompts);
    EXPECT_THAT(set.prompts.at(0).messages, HasSubstr("Be brief."));
    EXPECT_EQ(set.note, "");
}

TEST_F(Misread, RowsKeepTheirIdsInsideOtherText) {
    const std::string batch =
        replaceAll(replaceAll(readFile(m_folder / "batch-fenced.md"), "```json\n", ""), "```", "");
    write("bare.jsonl", batch);
    write("commented.jsonl", "# the first run\n" + batch);
    write("logged.txt", "Here it is:\n12:00 INFO " + replaceAll(trim(batch), "\n", "\n12:01 [INFO] "));
    const Json found = diff("batch-fenced.md bare.jsonl commented.jsonl logged.txt");
    EXPECT_EQ(found["verdict"], "no-difference-seen");
    EXPECT_EQ(found["rows"]["compared"], split(trim(batch), '\n').size());

    write("a.md", "```\n" + sample("0", "Q", 0, "4") + "```\n");
    write("b.jsonl", sample("0.0", "Q", 0, "4"));
    EXPECT_EQ(diff("a.md b.jsonl")["verdict"], "no-difference-seen");
}

TEST_F(Misread, EachQuotedLineIsAnAnswer) {
    EXPECT_EQ(run("diff one.json quoted-same.txt").status, 0);
    const Json found = diff("quoted-a.txt");
    EXPECT_EQ(found["verdict"], "differs");
    EXPECT_EQ(found["states"].size(), 3U);
    write("failed.txt", "\"Paris\"\nnull\n\"Paris\"\n");
    EXPECT_EQ(run("diff failed.txt").status, 3);
}

TEST_F(Misread, APromptsExtraMayBeATable) {
    write("p.jsonl", R"({"prompt": "Hi", "extra": {"stop": ["."]}})");
    EXPECT_EQ(loadPrompts(m_folder / "p.jsonl").prompts.at(0).extra, R"({"stop":["."]})");
}

TEST_F(Misread, ARowWhoseScoreAloneChangedIsListed) {
    EXPECT_EQ(diff("score-a.jsonl score-b.jsonl")["rows"]["differing"].at(0)["row"], "doc_id 1");
}

TEST_F(Misread, LmEvalsChatPromptsAndSettingsAreRead) {
    const Json chat = Json::array({R"([{"role": "user", "content": "Two and two?"}])"});
    write("a.jsonl", sample("0", chat, 0, "4"));
    write("b.jsonl", sample("0", chat, 0.7, "5"));
    EXPECT_THAT(run("diff a.jsonl b.jsonl --save-prompts p.jsonl").out, HasSubstr("(0.0 and 0.7)"));
    const Prompt prompt = loadPrompts(m_folder / "p.jsonl").prompts.at(0);
    EXPECT_THAT(prompt.messages, HasSubstr("Two and two?"));
    EXPECT_EQ(prompt.extra, R"({"stop":["Q:"]})");
}

TEST_F(Misread, ATrainersZerosAndCopiesAreNoMeasurements) {
    write("zeros.json",
          R"({"generation_logprobs": [[0, -1, -2]], "prev_logprobs": [[0, 0, 0]], "token_loss_mask": [[0, 1, 1]]})");
    const auto zeros = run("diff zeros.json");
    EXPECT_EQ(zeros.status, 3);
    EXPECT_THAT(zeros.out,
                testing::AllOf(HasSubstr("force_on_policy_ratio"), testing::Not(HasSubstr("over its limit"))));
    const char* verl =
        R"({{"rollout_log_probs": [[-1, -2, -1]], "old_log_probs": [[-1, -2, {}]], "response_mask": [[1, 1, 0]]}})";
    write("copied.json", fmt::format(fmt::runtime(verl), -1));
    write("computed.json", fmt::format(fmt::runtime(verl), -9.5));
    EXPECT_EQ(run("diff copied.json").status, 3);
    EXPECT_THAT(run("diff copied.json").out, HasSubstr("bypass_mode"));
    EXPECT_EQ(run("diff computed.json").status, 0);
}

TEST_F(Misread, ACurlCommandIsReadAfterAShellsPrompt) {
    for (const std::string prompt :
         {R"(C:\work>)", R"((venv) D:\my work> )", R"(PS C:\Users\me> )", "me@box:~/work$ ", "[me@box work]$ "}) {
        const std::string command = R"(curl http://127.0.0.1:1/v1/completions -d "{\"prompt\": \"Hi\"}")";
        EXPECT_EQ(studyFromCurl(prompt + command).study.prompts.back().body, R"({"prompt": "Hi"})") << prompt;
    }
}

TEST_F(Misread, OllamasOptionsCountOnlyUnderOptions) {
    const auto samples = [](const std::string& fields) {
        const Study study =
            studyFromCurl("curl 127.0.0.1:1/api/generate -d '{\"prompt\": \"Hi\", " + fields + "}'").study;
        return study.samplesWithoutSeed(study.arms[0], PromptId{1});
    };
    EXPECT_TRUE(samples(R"("temperature": 0, "seed": 1)"));
    EXPECT_FALSE(samples(R"("options": {"temperature": 0})"));
}

} // namespace
} // namespace neartie::test
