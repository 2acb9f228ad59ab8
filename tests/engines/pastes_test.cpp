// A pasted request is sent as it was pasted.
#include "base/error.h"
#include "base/text.h"
#include "import/curl_command.h"
#include "report/curl_line.h"
#include "scripted_server.h"
#include "store/prompt_file.h"
#include "store/study_toml.h"
#include "support/paths.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

PastedStudy pasted(const std::string& name, const std::string& url = "http://127.0.0.1:8080") {
    const Path folder = fixture("inputs/pastes");
    PastedStudy read = studyFromCurl(replaceAll(readFile(folder / name), "http://127.0.0.1:8080", url), folder);
    read.study.rounds = 1;
    read.study.widths = {1, 2};
    return read;
}

Scripted wholeAnswer(const Received& request) {
    Scripted reply = threeTokens(request);
    reply.body = replaceAll(reply.body, "length", "stop");
    return reply;
}

std::string questionIn(const std::string& paste) {
    return studyFromCurl(paste).study.prompts.back().text;
}

TEST(Pastes, EveryBrowsersQuotingAndEveryVariableGivesTheQuestion) {
    for (const auto& [name, question] :
         std::vector<std::pair<const char*, const char*>>{{"variable.txt", "Name a knot."},
                                                          {"cat-file.txt", "Name a sail."},
                                                          {"firefox.txt", "Ahoy! What's 5 € in pence?"},
                                                          {"safari.txt", "It's foggy! Sail or wait?"},
                                                          {"safari-accent.txt", "Name a café by the quay."},
                                                          {"chrome-cmd.txt", "Port & starboard?"},
                                                          {"typed-cmd.txt", "Name a mast."}}) {
        const PastedStudy read = pasted(name);
        const Study& study = read.study;
        EXPECT_EQ(study.prompts.back().text, question) << name;
        EXPECT_EQ(study.prompts.back().route, "/v1/chat/completions");
        EXPECT_EQ(study.arms.front().model, "harbour");
        EXPECT_EQ(read.caveat(), "");
    }
    const std::string url = "curl localhost/v1/completions ";
    EXPECT_EQ(questionIn(url + R"(-d $'{"prompt":"\ud83d\ude00 \xc3\xa9 \\u0021"}')"), "😀 é !");
    EXPECT_EQ(questionIn(url + R"(-d '{"prompt":"$HOME `id`"}' | jq .)"), "$HOME `id`");
    EXPECT_EQ(questionIn("Here's mine:\nexport A=one; B=\"$A two\"\n" + url +
                         "-d @- <<END\n{\"prompt\":\"$B ${NEARTIE_UNSET:-three}\"}\nEND\n"),
              "one two three");
    EXPECT_EQ(questionIn(url + "-d @- <<'END'\n{\"prompt\":\"$B\"}\nEND"), "$B");
    EXPECT_EQ(questionIn("for i in 1 2; do " + url + R"(-d '{"prompt":"a"}' > out 2>&1 & done)"), "a");
}

TEST(Pastes, WhatCannotBeKnownIsNamedAndNothingIsRun) {
    EXPECT_THAT([] { pasted("unset-variable.txt"); }, ThrowsMessage<Error>(HasSubstr("QUESTION")));
    EXPECT_THAT([] { pasted("powershell.txt"); }, ThrowsMessage<Error>(HasSubstr("PowerShell")));
    const TemporaryFolder folder;
    const std::string mark = folder / "ran";
    EXPECT_THAT([&] { questionIn("curl localhost/v1/completions -d \"$(touch " + mark + ")\""); },
                ThrowsMessage<Error>(HasSubstr("runs nothing")));
    EXPECT_FALSE(std::filesystem::exists(mark));
}

TEST(Pastes, ASecondCommandIsSentOrSaidToBeLeftOut) {
    const Study study = pasted("both.txt").study;
    ASSERT_EQ(study.prompts.size(), 3U);
    EXPECT_EQ(parseJson(study.prompts[2].body)["seed"], 2);
    EXPECT_THAT(
        studyFromCurl("curl a/v1/completions -d '{\"prompt\":\"x\"}'\ncurl b/v1/completions -d '{\"prompt\":\"x\"}'")
            .caveat(),
        HasSubstr("Request 2 was left out"));
    const std::string command = R"(curl http://a/v1/completions -d '{"prompt":"explain ^"}')";
    EXPECT_THAT(studyFromCurl(command + "\nB=$(" + command + ")").caveat(), HasSubstr("was left out"));
    EXPECT_EQ(studyFromCurl("sudo " + command).study.prompts.at(0).text, "explain ^");
}

TEST(Pastes, HeadersAndTheQueryGoWithEveryRequestAndTheKeyIsNotStored) {
    const std::string route = "/openai/deployments/small-chat/chat/completions";
    const ScriptedServer server({{route, wholeAnswer}, {"/v1/chat/completions", wholeAnswer}});
    setenv("AZURE_KEY", "azure-secret-123", 1);
    const Measured azure(pasted("azure.txt", server.url()).study);
    EXPECT_EQ(azure.findings.verdict, Verdict::NoDifferenceSeen) << azure.story();
    ASSERT_GT(server.received(route).size(), 10U);
    for (const Received& each : server.received(route)) {
        EXPECT_EQ(each.target, route + "?api-version=2024-10-21");
        EXPECT_EQ(each.headers.at("api-key"), "azure-secret-123");
        EXPECT_EQ(each.authorization, "");
    }
    EXPECT_THAT(toToml(azure.recording.study), Not(HasSubstr("azure-secret")));
    EXPECT_THAT(curlLine(azure.recording.study.arms[0], {}), HasSubstr(R"(-H 'api-key: '"$AZURE_KEY")"));

    const Measured routed(pasted("routing-headers.txt", server.url()).study);
    ASSERT_GT(server.received("/v1/chat/completions").size(), 10U);
    for (const Received& each : server.received("/v1/chat/completions")) {
        EXPECT_EQ(each.headers.at("x-route-to"), "replica-2");
        EXPECT_EQ(each.headers.at("cache-control"), "no-cache");
    }
}

/// Gives a choice for each prompt and `n`, with the text that `textOfChoice` says.
ScriptedServer::Routes choices(const std::function<std::string(int choice)>& textOfChoice) {
    const auto answer = [textOfChoice](const Received& request) {
        const Json& prompts = arrayAt(request.body, "prompt");
        const auto count =
            element(prompts, 0).is_string() ? std::ssize(prompts) : integerOf(member(request.body, "n")).value_or(1);
        Json list = Json::array();
        for (int index = 0; index < count; ++index)
            list.push_back({{"index", index}, {"text", textOfChoice(index)}, {"finish_reason", "stop"}});
        return Scripted{dumpJson({{"choices", list}})};
    };
    return {{"/v1/completions", answer}, {"/v1/chat/completions", answer}};
}

TEST(Pastes, ChoicesOfOnePromptAreComparedWithEachOtherAndThoseOfAListByTheirPlace) {
    const ScriptedServer steady(choices([](int) { return "same"; }));
    const ScriptedServer byPlace(choices([](int choice) { return "text " + std::to_string(choice); }));
    int requests = 0;
    const ScriptedServer secondVaries(
        choices([&](int choice) { return choice == 1 ? std::to_string(++requests) : "same"; }));
    const auto verdictOf = [](const char* name, const ScriptedServer& server) {
        return Measured(pasted(name, server.url()).study).findings.verdict;
    };
    EXPECT_EQ(verdictOf("three-choices.txt", steady), Verdict::NoDifferenceSeen);
    EXPECT_EQ(verdictOf("three-choices.txt", byPlace), Verdict::Differs);
    EXPECT_EQ(verdictOf("prompt-list.txt", byPlace), Verdict::NoDifferenceSeen);
    EXPECT_EQ(verdictOf("prompt-list.txt", secondVaries), Verdict::Differs);
    EXPECT_EQ(verdictOf("token-ids.txt", steady), Verdict::NoDifferenceSeen);
    EXPECT_THAT(steady.received("/v1/completions"), testing::Contains(testing::Truly([](const Received& each) {
                    return each.body["prompt"] == Json{504, 3575, 282, 4649, 314};
                })));
}

TEST(Pastes, AServerWithOnlyTheResponsesOrTheMessagesApiIsAskedInIt) {
    setenv("MESSAGES_KEY", "messages-secret-123", 1);
    for (const std::string api : {"responses", "messages"}) {
        const auto answer = [&](const Received& request) {
            const std::string body = readFile(fixture("inputs/apis") /
                                              (api + (member(request.body, "stream") == true ? "-a.sse" : "-a.json")));
            return Scripted{replaceAll(body, R"("id":)", R"("other":)")};
        };
        // This one only takes the prompt's place in the cache.
        const std::string unrelatedQuestion = "Name a colour.";
        const ScriptedServer server({{"/v1/" + api, answer}});
        Study study = pasted(api + "-request.txt", server.url()).study;
        study.probes = {"repeat", "width"};
        const Measured run(study);
        EXPECT_EQ(run.arm().engine, api);
        EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen) << run.story();
        for (const Received& each : server.received("/v1/" + api))
            EXPECT_THAT(dumpJson(each.body), testing::AnyOf(HasSubstr("Be brief."), HasSubstr(unrelatedQuestion)));
    }
}

TEST(Pastes, FieldsOfABatchLineGoWithItsPrompt) {
    const ScriptedServer server({{"/v1/chat/completions", wholeAnswer}});
    Study study = server.study();
    study.prompts = loadPrompts(fixture("inputs/batch/input.jsonl")).prompts;
    const Measured run(study);
    ASSERT_GT(server.received("/v1/chat/completions").size(), 4U);
    for (const Received& each : server.received("/v1/chat/completions")) {
        const bool first = contains(dumpJson(each.body), "rope");
        EXPECT_EQ(each.body.contains("tools") && each.body.contains("tool_choice"), first);
        EXPECT_EQ(each.body.contains("response_format") && each.body.contains("stop"), !first);
    }
    EXPECT_THAT(run.armText().notes, testing::Contains(HasSubstr("their own model")));
    EXPECT_EQ(run.recording.study.prompts, study.prompts);
}

TEST(Pastes, OwnFormKeepsWhatChoosesTheProviderOrReloadsTheModel) {
    const Study study =
        studyFromCurl(
            R"(curl a/api/chat -d '{"messages":[{"role":"user","content":"x"}],"provider":{"only":["p"]},"options":{"num_ctx":8192,"top_k":3}}')")
            .study;
    EXPECT_EQ(parseJson(study.request.extra), parseJson(R"({"provider":{"only":["p"]},"num_ctx":8192})"));
}

} // namespace
} // namespace neartie::test
