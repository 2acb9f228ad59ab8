#include "cli/cli_fixture.h"

#include "base/text.h"

#include <fmt/format.h>
#include <httplib.h>
#include <nlohmann/json.hpp>

#include <set>

namespace neartie::test {
namespace {

using testing::HasSubstr;

/// Says yes with probability 0.501 to the state "item 3", and 0.9 to others, plus what is planted.
class FakeDecisions {
public:
    FakeDecisions(double whenCached, double inCompany, const std::string& layout = "plain") {
        const auto fixed = [this](const char* path, const Json& body) {
            m_server.Get(path,
                         [body](auto&, auto& response) { response.set_content(dumpJson(body), "application/json"); });
        };
        fixed("/v1/models", {{"models", Json::array()}});
        fixed("/health", {{"profile", Json::object()}, {"systemone", {{"layout", {{"value", layout}}}}}});
        m_server.Post("/v1/systemone", [=, this](const httplib::Request& request, httplib::Response& response) {
            const std::scoped_lock lock(m_mutex);
            const Json body = parseJson(request.body);
            const bool cached = !m_seen.insert(textOf(body["state"])).second;
            const double yes = (body["state"] == "item 3" ? 0.501 : 0.9) + (cached ? whenCached : 0) +
                               (body["questions"].size() > 1 ? inCompany : 0);
            Json reply;
            for (const auto& question : body["questions"].items())
                reply["answers"][question.key()] = {{"type", "noul"}, {"noul", yes}};
            response.set_header("x-decisio-prompt", cached ? "tokens=64; cached=64" : "tokens=64; cached=0");
            response.set_content(dumpJson(reply), "application/json");
        });
        m_server.set_tcp_nodelay(true);
        url = fmt::format("http://127.0.0.1:{}", m_server.bind_to_any_port("127.0.0.1"));
        m_thread = std::jthread([this] { m_server.listen_after_bind(); });
        while (!m_server.is_running())
            std::this_thread::yield();
    }
    ~FakeDecisions() { m_server.stop(); }

    std::string url;

private:
    httplib::Server m_server;
    std::mutex m_mutex;
    std::set<std::string> m_seen;
    std::jthread m_thread;
};

class Decisions : public Cli {
protected:
    Json measure(const FakeDecisions& server, int items = 5, const std::string& flags = "") const {
        std::string suite;
        for (int item = 0; item < items; ++item)
            suite += fmt::format(R"({{"state":"item {}","questions":{{"a":{{"type":"noul"}},"b":{{"type":"noul"}}}}}})"
                                 "\n",
                                 item);
        write("suite.jsonl", suite);
        write("s.toml", fmt::format("decision_file = 'suite.jsonl'\nrounds = {}\n[[arm]]\nurl = '{}'",
                                    items > 100 ? 1 : 2, server.url));
        return parseJson(run("run s.toml --json " + flags).out);
    }
};

TEST_F(Decisions, ASuiteOfAThousandThatRepeatsPasses) {
    Json json = measure(FakeDecisions(0, 0), 1000);
    EXPECT_EQ(json["verdict"], "no-difference-seen") << json["detail"];
    EXPECT_EQ(json["arms"][0]["witnesses"]["cache"], "shown");
    EXPECT_EQ(json["arms"][0]["decisions"]["neighbours"]["items_moved"], Json({{"count", 0}, {"of", 1000}}));
}

TEST_F(Decisions, ACachedReadThatMovesIsNamedWithTheChoicesItChanged) {
    Json arm = measure(FakeDecisions(-0.002, 0))["arms"][0];
    EXPECT_EQ(arm["causes"], Json::array({"cache"}));
    Json& cache = arm["decisions"]["cache"];
    EXPECT_EQ(cache["items_moved"]["count"], 5);
    EXPECT_NEAR(cache["largest_move"], 0.002, 1e-12);
    ASSERT_EQ(cache["changed_choices"].size(), 2U);
    EXPECT_EQ(cache["changed_choices"][0]["prompt"], 3);
    EXPECT_NEAR(cache["changed_choices"][0]["margins"][0], 0.002, 1e-12);
}

TEST_F(Decisions, QuestionsTogetherAreSetAgainstEachAlone) {
    Json plain = measure(FakeDecisions(0, 1e-15));
    EXPECT_EQ(plain["arms"][0]["causes"], Json::array({"neighbours"}));
    EXPECT_THAT(textOf(plain["detail"]), HasSubstr("but no choice, changed"));
    EXPECT_THAT(dumpJson(measure(FakeDecisions(0, 0.01, "header"))["notes"]), HasSubstr("different prompts"));
}

TEST_F(Decisions, AnEarlierRecordingIsCompared) {
    measure(FakeDecisions(0, 0), 5, "--out before");
    measure(FakeDecisions(-0.01, 0), 5, "--out after");
    Json json = parseJson(run("compare before after --json").out);
    EXPECT_EQ(json["comparisons"][0]["verdict"], "differs");
    EXPECT_EQ(json["arms"][1]["decisions"]["control"]["changed_choices"][0]["to"], "no");
}

TEST_F(Decisions, CheckRecognisesSuchAServer) {
    const FakeDecisions server(0, 0);
    const auto result = run("check " + server.url);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, HasSubstr("items moved"));
    EXPECT_THAT(run("check --prompt Hi " + server.url).err, HasSubstr("decision_file"));
}

} // namespace
} // namespace neartie::test
