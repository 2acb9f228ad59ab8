// Servers of embeddings and scores.
#include "base/text.h"
#include "import/curl_command.h"
#include "model/request_body.h"
#include "scripted_server.h"
#include "support/paths.h"

#include <gmock/gmock.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;

/// Whether the input at this place of a list gets other numbers.
using Fault = std::function<bool(const Json& inputs, std::size_t place)>;

/// A server like TEI, whose numbers depend on nothing but the input, unless the fault strikes.
ScriptedServer::Routes embedding(const Fault& fault, bool ranks = false) {
    const auto answer = [fault, ranks](const Received& request) {
        const Json inputs = inputsOf(request.body);
        Json list = Json::array();
        for (std::size_t place = 0; place < inputs.size(); ++place) {
            const double length = static_cast<double>(textOf(inputs[place]).size()) + (fault(inputs, place) ? 0.25 : 0);
            list.push_back(ranks ? Json{{"index", place}, {"score", length}} : Json{1.5, length, -2.0});
        }
        return Scripted{dumpJson(list)};
    };
    return {{"/info", always(dumpJson({{"model_type", {{ranks ? "reranker" : "embedding", Json::object()}}}}))},
            {ranks ? "/rerank" : "/embed", answer},
            {"/v1/embeddings", answer}};
}

bool never(const Json&, std::size_t) {
    return false;
}

TEST(Vectors, ASteadyServerPassesEveryProbeAndItsKindIsSeen) {
    for (const bool ranks : {false, true}) {
        const ScriptedServer server(embedding(never, ranks));
        const Measured run(server.study({}));
        EXPECT_EQ(run.arm().engine, "tei");
        EXPECT_EQ(run.recording.study.kind(), AnswerKind::Vectors);
        EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen) << run.story();
        for (const char* probe : {"repeat", "width", "neighbours", "cache", "history"})
            EXPECT_EQ(run.probe(probe).verdict, Verdict::NoDifferenceSeen) << probe;
        EXPECT_TRUE(canResume(run.recording, server.study({})));
    }
}

TEST(Vectors, TheListItsOrderAndItsLongestInputAreEachTried) {
    const auto isPadded = [](const Json& inputs, std::size_t place) {
        return std::ranges::any_of(
            inputs, [&](const Json& other) { return textOf(other).size() > textOf(inputs[place]).size() + 100; });
    };
    const std::vector<std::pair<Fault, std::string>> faults{
        {[](const Json& inputs, std::size_t) { return inputs.size() > 1; }, "beside other inputs"},
        {[](const Json&, std::size_t place) { return place > 0; }, "in another order"},
        {isPadded, "beside longer inputs"}};
    for (const auto& [fault, arrangement] : faults) {
        const ScriptedServer server(embedding(fault));
        Study study = server.study({});
        study.rounds = 6;
        const Measured run(study);
        EXPECT_EQ(run.arm().causes, std::vector<std::string>{"neighbours"}) << run.story();
        EXPECT_THAT(run.summary("neighbours"), HasSubstr("6 of 6 " + arrangement));
        EXPECT_THAT(run.summary("neighbours"), HasSubstr("by up to 0.25 and the lowest cosine is 0.99"));
    }
}

TEST(Vectors, APastedListIsSentWholeThenEachAloneAndInTheOtherOrder) {
    const ScriptedServer server(embedding(never));
    const Measured run(studyFromCurl(replaceAll(readFile(fixture("inputs/pastes/embed-request.txt")),
                                                "http://127.0.0.1:8080", server.url()))
                           .study);
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen) << run.story();
    std::vector<Json> lists;
    for (const Received& each : server.received("/v1/embeddings"))
        lists.push_back(each.body["input"]);
    const char* ferry = "The ferry leaves at noon.";
    EXPECT_EQ(lists.front(), Json::array({ferry, "Rain."}));
    for (const Json& wanted : {Json::array({ferry}), Json::array({"Rain."}), Json::array({"Rain.", ferry})})
        EXPECT_GT(std::ranges::count(lists, wanted), 0) << wanted;
}

TEST(Vectors, AServerThatGivesOnlyZerosDoesNotPass) {
    ScriptedServer::Routes routes = embedding(never);
    routes["/embed"] = always("[[0, 0, 0]]");
    const ScriptedServer server(routes);
    const Measured run(server.study({}));
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_THAT(run.story(), HasSubstr("only zeros"));
}

TEST(Vectors, AServerThatLeavesInputsOutDoesNotPass) {
    ScriptedServer::Routes routes = embedding(never);
    routes["/embed"] = always("[[1.5, 2.5]]");
    const ScriptedServer server(routes);
    EXPECT_EQ(Measured(server.study({})).findings.verdict, Verdict::Inconclusive);
}

TEST(Vectors, AnInvestigationFindsTheCause) {
    const ScriptedServer server(embedding([](const Json& inputs, std::size_t) { return inputs.size() == 1; }, true));
    const Measured run(server.study({}), investigating({.width = 4, .requests = 20, .idleSeconds = 0}));
    EXPECT_EQ(run.arm().causes, std::vector<std::string>{"neighbours"}) << run.story();
    EXPECT_EQ(run.findings.investigation->cases.size(), 1U);
}

} // namespace
} // namespace neartie::test
