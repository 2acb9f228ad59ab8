#include "cli/cli_fixture.h"

#include "base/text.h"
#include "import/curl_command.h"
#include "import/study_file.h"
#include "store/prompt_file.h"
#include "store/recording_file.h"

#include <nlohmann/json.hpp>

#include <array>

namespace neartie::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> textsIn(const std::string& name, const std::string& bytes) {
    const TemporaryFolder folder;
    writeFile(folder / name, bytes);
    std::vector<std::string> texts;
    try {
        for (const Prompt& prompt : loadPrompts(folder / name).prompts)
            texts.push_back(prompt.text);
    } catch (const Error& failure) {
        texts = {failure.what()};
    }
    return texts;
}

std::string asUtf16(const std::string& ascii) {
    std::string wide = "\xFF\xFE";
    for (const char letter : ascii)
        wide.append({letter, '\0'});
    return wide;
}

TEST(PromptFile, EveryFormGivesTheSamePromptsHoweverItWasSaved) {
    const std::vector<std::pair<std::string, std::string>> forms{
        {"p.txt", "One, two\n\nThree; four\n"},
        {"p.txt", "{\"prompt\": \"One, two\"}\n\"Three; four\"\n"},
        {"p.jsonl",
         "{\"prompt\":\"One, two\",\"score\":NaN}\n\n{\"messages\":[{\"role\":\"user\",\"content\":\"Three; four\"}]}"},
        {"p.jsonl", "{\n  \"prompt\": \"One, two\"\n}\n{\n  \"Prompt\": \"Three; four\"\n}\n"},
        {"p.jsonl", R"({"custom_id":"1","url":"/v1/completions","body":{"prompt":"One, two"}})"
                    "\n"
                    R"({"custom_id":"2","body":{"messages":[{"role":"user","content":"Three; four"}]}})"},
        {"p.json",
         R"([{"conversations":[{"from":"human","value":"One, two"},{"from":"gpt","value":"no"}]}, "Three; four"])"},
        {"p.csv", "id,prompt\n1,\"One, two\"\n2,Three; four\n"},
        {"p.csv", "Prompts;\nMade on Monday;\n;\nid;Prompt\n1;One, two\n2;\"Three; four\"\n;\n"},
        {"p.csv", "prompt\nOne, two\n\"Three; four\"\n"},
        {"p.tsv", "question\tanswer\nOne, two\tx\nThree; four\ty"}};
    for (const auto& [name, text] : forms)
        for (const std::string& bytes :
             {text, "\xEF\xBB\xBF" + text, replaceAll(text, "\n", "\r"), asUtf16(replaceAll(text, "\n", "\r\n"))})
            EXPECT_THAT(textsIn(name, bytes), ElementsAre("One, two", "Three; four")) << text;
}

TEST(PromptFile, WhatIsAmbiguousGetsItsLineAndCause) {
    const std::vector<std::array<std::string, 4>> cases{
        {"p.csv", "id,prompt\n1,ok\n2,One, two\n", "line 3", "in quotes"},
        {"p.csv", "id,prompt\n1,\"open\n2,b\n", "line 2", "never closed"},
        {"p.csv", "a,b\n1,2\n", "line 1", "No column"},
        {"p.jsonl", "\"a\"\n\n{\"prompt\": \"b\"\n", "line 3", "not valid JSON"},
        {"p.jsonl", "\"a\"\n{\"id\": 2}\n", "line 2", "`prompt`"},
        {"p.txt", "a\nCaf\xE9\n", "line 2", "UTF-8"}};
    for (const auto& [name, text, line, cause] : cases)
        EXPECT_THAT(textsIn(name, text), ElementsAre(AllOf(HasSubstr(name), HasSubstr(line), HasSubstr(cause))));
}

TEST(PromptFile, AGeneratedPromptHasAboutTheLengthAskedFor) {
    EXPECT_NEAR(split(textsIn("p.jsonl", R"({"generated_tokens": 1000})").at(0), ' ').size(), 900, 10);
    EXPECT_EQ(defaultPrompts().size(), 6U);
}

TEST(Curl, IsReadAsItIsPastedFromAnIssue) {
    const std::string body =
        R"({"model":"m","max_tokens":7,"temperature":0.7,"messages":[{"role":"user","content":"a|b; c"}]})";
    const std::string url = "http://localhost:8080/v1/chat/completions";
    const std::vector<std::string> commands{
        "```bash\n$ curl -sS " + url + " \\\n  -H 'Content-Type: application/json' \\\n  -d '" + body + "' | jq .\n```",
        "curl -XPOST -d'" + body + "' --url " + url,
        "curl '" + url + "'\n  -o out.json\n  --data-raw $'" + body + "'\n\nIt prints",
        "curl.exe " + url + " ^\r\n --json \"" + replaceAll(body, "\"", "\\\"") + "\"",
        "curl " + url + " -d @- <<'EOF'\n" + body + "\nEOF\n"};
    for (const std::string& command : commands) {
        const Study study = studyFromCurl(command).study;
        EXPECT_EQ(study.arms[0].url, url) << command;
        EXPECT_EQ(study.arms[0].model, "m");
        EXPECT_EQ(study.request.maxTokens, 7);
        EXPECT_EQ(study.request.temperature, 0);
        EXPECT_EQ(study.prompts[0].text, "a|b; c");
        EXPECT_EQ(study.prompts[1].body, body);
        EXPECT_EQ(study.prompts[1].route, "/v1/chat/completions");
        EXPECT_EQ(parseStudy(toToml(study), "s.toml").prompts, study.prompts);
    }
    EXPECT_EQ(studyFromCurl("curl " + url + " -H \"Authorization: Bearer ${MY_KEY}\" -d '" + body + "'")
                  .study.arms[0]
                  .apiKeyEnv,
              "MY_KEY");
    EXPECT_THROW(studyFromCurl("curl " + url + " -d \"$(cat body.json)\""), Error);
}

TEST_F(Cli, CheckSendsAPastedRequestAsItIsAndSaysWhenOnlyItDiffers) {
    const FakeServer server({.behave =
                                 [](const FakeRequest& request, FakeReply& reply) {
                                     if (contains(request.body, "0.7"))
                                         reply.forkAt(request.serial % 5);
                                 },
                             .llama = false,
                             .stepMs = 1});
    const std::string body =
        R"({"max_tokens": 7, "temperature": 0.7, "messages": [{"role": "user", "content": "Hi"}]})";
    write("issue.txt",
          "curl " + server.url() + "/v1/chat/completions -H 'Authorization: Bearer hunter2hunter2' -d '" + body + "'");
    const auto result = run("check --curl issue.txt --json --out r");
    EXPECT_EQ(result.status, 1) << result.err;
    EXPECT_THAT(server.requests(), Contains(body));
    EXPECT_THAT(dumpJson(parseJson(result.out)["notes"]), HasSubstr("Only your request"));
    EXPECT_THAT(textOf(parseJson(result.out)["lines"]["cause"]), HasSubstr("samples with no seed"));
    EXPECT_THAT(readFile(m_folder / "r"), Not(HasSubstr("hunter2")));
}

} // namespace
} // namespace neartie::test
