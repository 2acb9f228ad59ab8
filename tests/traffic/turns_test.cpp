// Two logs of a conversation are compared turn by turn.
#include "base/json.h"
#include "base/text.h"
#include "import/request_change.h"
#include "support/paths.h"
#include "support/program.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

Json diffOf(const std::string& files, int status, const Path& folder = fixture("inputs/traffic")) {
    const Program::Result result = neartie(folder, "diff --json " + files);
    EXPECT_EQ(result.status, status) << result.out << result.err;
    return parseJson(result.out);
}

std::string turnOf(const std::string& question, const std::string& answer) {
    return dumpJson({{"request", {{"messages", Json::array({{{"role", "user"}, {"content", question}}})}}},
                     {"response",
                      {{"choices", Json::array({{{"finish_reason", "stop"}, {"message", {{"content", answer}}}}})}}}}) +
           "\n";
}

Json diffOfLogs(const std::string& first, const std::string& second, int status) {
    const TemporaryFolder folder;
    writeFile(folder / "a.jsonl", first);
    writeFile(folder / "b.jsonl", second);
    return diffOf("a.jsonl b.jsonl", status, folder.path());
}

TEST(Turns, ArePairedAndTheFirstThatDiffersIsNamed) {
    const Json first = diffOf("agent-run-1.jsonl agent-run-2.jsonl", 1)["rows"]["first"];
    EXPECT_EQ(first["row"], "turn 2");
    EXPECT_EQ(first["first_char"], 42);
    EXPECT_EQ(first["change"]["kind"], "call-id");
    EXPECT_EQ(diffOf("agent-run-1.jsonl ./agent-run-1.jsonl", 0)["rows"]["compared"], 3);
    EXPECT_THAT(textOf(diffOf("agent-run-1.jsonl", 2)["error"]), testing::HasSubstr("stands twice"));
}

TEST(Turns, AreFoundAgainInAnotherOrderAndAMissingOneIsNoPass) {
    diffOfLogs(turnOf("a", "1") + turnOf("b", "2"), turnOf("b", "2") + turnOf("a", "1"), 0);
    diffOfLogs(turnOf("a", "1") + turnOf("b", "2"), turnOf("a", "1"), 3);
    diffOfLogs(turnOf("a", "1") + turnOf("b", "2"), turnOf("a", "1") + turnOf("b", "2") + turnOf("c", "3"), 3);
}

TEST(Turns, SayWhetherTheRequestHadChanged) {
    const Json same = diffOfLogs(turnOf("a", "1") + turnOf("b", "2"), turnOf("a", "1") + turnOf("b", "3"), 1);
    EXPECT_EQ(same["rows"]["first"]["request_changed"], false);
    const Json dated = diffOfLogs(turnOf("Today is 1 May.", "1"), turnOf("Today is 2 May.", "2"), 1);
    EXPECT_EQ(dated["rows"]["first"]["change"], (Json{{"kind", "value"},
                                                      {"path", "messages[0].content"},
                                                      {"before", "Today is 1 May."},
                                                      {"after", "Today is 2 May."}}));
}

TEST(Turns, DifferInTheirCitationsAndAreNoPassOnAnUnknownRoute) {
    const std::string plain = turnOf("a", "1");
    diffOfLogs(plain + turnOf("b", "2"),
               plain + replaceAll(turnOf("b", "2"), R"("content":"2")", R"("content":"2","annotations":[{"url":"x"}])"),
               1);
    const std::string other =
        R"({"method": "POST", "url": "/v1/audio/transcriptions", "body": {"file": 1}, "response": {"words": 1}})";
    diffOfLogs(plain + other, plain + other, 3);
}

TEST(RequestChange, IsTheFirstThatAChatTemplateWouldPrint) {
    const auto changeOf = [](const char* before, const char* after) {
        return firstChangeBetween(parseJson(before), parseJson(after));
    };
    const RequestChange tools =
        changeOf(R"({"messages": ["a"], "tools": [1, 2]})", R"({"messages": ["b"], "tools": [2, 1]})").value();
    EXPECT_EQ(tools.kind, RequestChange::Kind::Order);
    EXPECT_EQ(tools.path, "tools");
    EXPECT_EQ(changeOf(R"({"messages": [{"id": 1}, {"content": 1}]})", R"({"messages": [{"id": 2}, {"content": 2}]})")
                  .value()
                  .path,
              "messages[1].content");
    EXPECT_EQ(
        changeOf(R"({"messages": [{"input": {"id": 7}}]})", R"({"messages": [{"input": {"id": 8}}]})").value().kind,
        RequestChange::Kind::Value);
    EXPECT_FALSE(changeOf(R"({"user": "a", "messages": [{"a": 1, "b": 2}]})",
                          R"({"messages": [{"b": 2, "a": 1}], "user": "b"})"));
}

TEST(SavedReplies, OfTritonAreReadAndOtherExpertsAreADifference) {
    EXPECT_EQ(diffOf("triton-a.json triton-b.json", 1)["first_char"], 8);
    EXPECT_EQ(diffOf("experts-cold.json experts-host-hit.json", 1)["relation"], "experts-differ");
}

} // namespace
} // namespace neartie::test
