#include "analysis/remedies.h"
#include "base/base64.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "evidence/experts.h"
#include "model/variations.h"
#include "replies/reply.h"
#include "wording/map_text.h"
#include "wording/pair_text.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace neartie::test {
namespace {

/// `steps` has a word for each number of rows from 1, with a letter for the result at each place. A dash was not run.
/// The result `w` is wrong.
Json lineOfMap(const std::string& op, const std::string& steps, const Json& more = Json::object()) {
    Json line{{"kernel", op}, {"tensor", op}, {"as_in_graph", true}, {"repeats", true}};
    for (int rows = 0; const std::string_view step : split(steps, ' ')) {
        if (++rows; step == "-")
            continue;
        Json& run = line["runs"].emplace_back(Json{rows, "CPU", Json::array()});
        for (const char result : step) {
            run[2].push_back(std::string(1, result));
            line["results"][std::string(1, result)] = {{"error", result == 'w' ? 0.5 : 0.02}, {"allowance", 0.01}};
        }
    }
    line.update(more);
    return line;
}

KernelMapPtr mapOfLines(const std::vector<Json>& lines, const std::string& refusal = {}) {
    std::string records;
    for (const Json& line : lines)
        records += dumpJson(line) + "\n";
    return parseKernelMap(records, refusal);
}

std::string headlineOf(const KernelMapPtr& map) {
    return textOfMap(*map, analyseMap(*map)).headline;
}

TEST(KernelMaps, HaveOneBoundaryForAKernelThatTakesRowsInGroups) {
    const MapFindings found =
        analyseMap(*mapOfLines({lineOfMap("MUL_MAT", "aaa aaa aaa bbb bba bba bba bbb bba - ccc")}));
    ASSERT_EQ(found.boundaries.size(), 1U);
    EXPECT_EQ(found.boundaries[0].rows, 4U);
    EXPECT_TRUE(found.boundaries[0].dependsOnPlace);
    EXPECT_EQ(found.rowsUnderEveryBoundary(), 3U);
    EXPECT_TRUE(found.wrong.empty());
}

TEST(KernelMaps, TellABoundaryOfRowsInALongCacheFromOneOfLength) {
    const auto attention = [](const char* steps, int seen, int length) {
        return lineOfMap("ATTEND", steps, {{"cells_seen", seen}, {"cache_length", length}});
    };
    const MapFindings found = analyseMap(
        *mapOfLines({attention("a a b", 30, 256), attention("c d e", 500, 512), attention("d d e", 500, 1024)}));
    std::vector<std::pair<std::size_t, std::size_t>> boundaries;
    boundaries.reserve(found.boundaries.size());
    for (const Boundary& each : found.boundaries)
        boundaries.emplace_back(each.rows.value_or(0), each.cacheLength.value_or(0));
    EXPECT_THAT(boundaries, testing::ElementsAre(std::pair(3, 0), std::pair(2, 512), std::pair(0, 1024)));
    EXPECT_EQ(found.operators.size(), 1U);
}

TEST(KernelMaps, PassOnlyIfEveryOperatorWasMappedAndIsRight) {
    const Json even = lineOfMap("ADD", "a a a");
    EXPECT_EQ(headlineOf(mapOfLines({even})), "No boundary was seen in 1 operator, up to 3 rows.");
    for (const KernelMapPtr& map :
         {mapOfLines({even}, "the time ran out"), mapOfLines({even, {{"kernel", "SCAN"}, {"unmapped", "why"}}}),
          mapOfLines({lineOfMap("ADD", "a a a", {{"as_in_graph", false}})})})
        EXPECT_THAT(headlineOf(map), testing::HasSubstr("this is no pass"));
    EXPECT_EQ(headlineOf(mapOfLines({lineOfMap("ADD", "w w w")})),
              "ADD gives wrong results, beyond what rounding explains.");
    EXPECT_EQ(headlineOf(mapOfLines({lineOfMap("ADD", "a b c", {{"repeats", false}})})),
              "The very same step gives other bits each time in ADD.");
    EXPECT_THROW(mapOfLines({lineOfMap("ADD", "a a", {{"results", nullptr}})}), Error);
}

TEST(KernelMaps, GiveTheFirstRemedyAndThoseOfTheirDevice) {
    Recording recording{.study = {.arms = {{.command = {"server"}}}},
                        .starts = {{.engine = "llama.cpp", .facts = {{SlotsFact, "8"}}}}};
    using Switches = std::vector<std::string>;
    EXPECT_EQ(remediesAgainst("cache", recording, 2).front(), Switches{"--no-cache-prompt"});
    Json line = lineOfMap("MUL_MAT", "a a a b");
    line["runs"][3][1] = "CUDA0";
    recording.map = mapOfLines({line});
    EXPECT_EQ(remediesAgainst("cache", recording, 2).front(), Switches{"-np 8 -ub 3"});
    EXPECT_THAT(remediesAgainst("width", recording, 2),
                testing::AllOf(testing::Contains(Switches{"GGML_CUDA_DISABLE_FUSION=1"}),
                               testing::Not(testing::Contains(Switches{"GGML_VK_DISABLE_FUSION=1"}))));

    recording.starts.front() = {.engine = "ollama", .facts = {{"Engine version", "0.24.0"}}};
    EXPECT_THAT(remediesAgainst("history", recording, 2), testing::IsEmpty());
    const Arm trial = trialOf({.request = {.extra = R"({"a":1})"}}, remediesAgainst("width", recording, 2).front());
    EXPECT_EQ(trial.request.extra, R"({"a":1,"num_batch":3})");
    EXPECT_TRUE(hasSwitch(trial, "request.num_batch=3") && !hasSwitch(trial, "request.num_batch=1"));
    recording.starts.front().facts = {{"Engine version", "0.33.1"}};
    EXPECT_THAT(remediesAgainst("history", recording, 2), testing::ElementsAre(Switches{"LLAMA_ARG_CACHE_RAM=0"}));
}

/// vLLM's reply to a prompt of two tokens, with two layers that each use two experts.
PayloadPtr replyWithExperts(const std::vector<int>& tokens, const std::string& experts) {
    const std::string header =
        fmt::format("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, 2, 2), }}  \n", tokens.size() + 1);
    const std::string file =
        std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + experts;
    const Json choice{
        {"text", "a"}, {"token_ids", tokens}, {"finish_reason", "stop"}, {"routed_experts", toBase64(file)}};
    return parseReply(dumpJson({{"choices", {choice}}}), {200}).answer.payload;
}

TEST(RoutedExperts, AreCountedUpToTheForkAndInAnyOrder) {
    const PayloadPtr a = replyWithExperts({5, 6, 7}, "\1\2\3\4"
                                                     "\1\2\3\4"
                                                     "\1\2\3\4"
                                                     "\1\2\3\4");
    const PayloadPtr b = replyWithExperts({5, 9, 7}, "\2\1\3\4"
                                                     "\1\2\3\7"
                                                     "\1\2\3\4"
                                                     "\5\6\5\6");
    const ExpertChanges changes = expertChangesBetween(*a, *b, 1).value();
    EXPECT_EQ(changes.compared, 6U);
    ASSERT_EQ(changes.changed.size(), 1U);
    EXPECT_EQ(describe(changes.changed[0]), "In layer 1 at position 1, A took expert 4 and B took expert 7.");
    EXPECT_FALSE(expertChangesBetween(*a, *replyWithExperts({5, 6, 7}, "cut"), std::nullopt));
}

} // namespace
} // namespace neartie::test
