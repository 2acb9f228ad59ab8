#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "capture/proxy.h"
#include "import/request_log.h"
#include "model/workload.h"

#include <gmock/gmock.h>
#include <httplib.h>
#include <nlohmann/json.hpp>

#include <future>
#include <latch>

namespace neartie::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* ChatRoute = "/v1/chat/completions";
constexpr const char* OddlySpacedBody = "{ \"messages\" : [{\"role\":\"user\",\"content\":\"h\\u00e9\"}] ,\"t\":1.0}";

class Capture : public testing::Test {
protected:
    void serve(const httplib::Server::Handler& handler) {
        server.new_task_queue = [] { return new httplib::ThreadPool(12); };
        server.set_keep_alive_timeout(1);
        server.Post(".*", handler);
        const int port = server.bind_to_any_port("127.0.0.1");
        listening = std::jthread([this] { server.listen_after_bind(); });
        while (!server.is_running())
            std::this_thread::yield();
        proxy.emplace(ProxyOptions{"127.0.0.1:" + std::to_string(port), 0, file, [](const Passage&) {},
                                   [](const std::string& reason) { ADD_FAILURE() << reason; }});
    }

    void TearDown() override {
        proxy.reset();
        server.stop();
    }

    httplib::Result post(const std::string& body, const std::string& route = ChatRoute,
                         const httplib::Headers& headers = {}) {
        httplib::Client client(proxy.value().url());
        client.set_read_timeout(60);
        return client.Post(route, headers, body, "application/json");
    }

    Json entries() const { return parseJson(readFile(file))["log"]["entries"]; }

    TemporaryFolder folder;
    Path file = folder / "capture.har";
    httplib::Server server;
    std::jthread listening;
    std::optional<Proxy> proxy;
};

TEST_F(Capture, PassesBytesUnchangedAndHasThemOnDiskWhenTheClientDoes) {
    serve([](const httplib::Request& request, httplib::Response& reply) {
        reply.status = 201;
        reply.set_header("X-Seen", request.get_header_value("X-Tenant"));
        reply.set_content(request.body + "\xFF", "text/plain");
    });
    const httplib::Result reply = post(OddlySpacedBody, ChatRoute, {{"X-Tenant", "harbour"}});
    ASSERT_TRUE(reply);
    EXPECT_EQ(reply->status, 201);
    EXPECT_EQ(reply->body, OddlySpacedBody + std::string("\xFF"));
    EXPECT_EQ(reply->get_header_value("X-Seen"), "harbour");
    const HttpExchange stored = readRequestLog(readFile(file), file).exchanges.at(0);
    EXPECT_EQ(stored.body, OddlySpacedBody);
    EXPECT_EQ(stored.reply.value().body, reply->body);
}

TEST_F(Capture, PassesOnAnEventBeforeTheNextIsMade) {
    std::promise<void> arrived;
    serve([&](const httplib::Request&, httplib::Response& reply) {
        reply.set_chunked_content_provider("text/event-stream", [&](std::size_t, httplib::DataSink& sink) {
            sink.os << "data: 1\n\n";
            EXPECT_EQ(arrived.get_future().wait_for(std::chrono::seconds(60)), std::future_status::ready);
            sink.os << "data: [DONE]\n\n";
            sink.done();
            return true;
        });
    });
    std::string received;
    httplib::Request request;
    request.method = "POST";
    request.path = ChatRoute;
    request.body = OddlySpacedBody;
    request.content_receiver = [&](const char* bytes, std::size_t size, std::uint64_t, std::uint64_t) {
        if (received.append(bytes, size) == "data: 1\n\n")
            arrived.set_value();
        return true;
    };
    EXPECT_TRUE(httplib::Client(proxy.value().url()).send(request));
    EXPECT_EQ(received, "data: 1\n\ndata: [DONE]\n\n");
    EXPECT_EQ(entries().at(0)["response"]["content"]["text"], received);
}

TEST_F(Capture, TakesManyAtATimeAndKeepsTheirOverlap) {
    constexpr int Width = 8;
    std::latch together(Width);
    serve([&](const httplib::Request&, httplib::Response& reply) {
        together.arrive_and_wait();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        reply.set_content("{}", "application/json");
    });
    {
        std::vector<std::jthread> clients(Width);
        for (std::jthread& client : clients)
            client = std::jthread([this] { EXPECT_TRUE(post(OddlySpacedBody)); });
    }
    const std::vector<WorkloadRequest> requests = requestsOf(studyOfRequestsFile(file).study);
    ASSERT_EQ(requests.size(), 8U);
    EXPECT_EQ(requests.back().turn.group, 0);
}

TEST_F(Capture, HoldsNoSecret) {
    serve([](const httplib::Request& request, httplib::Response& reply) {
        reply.status = 401;
        reply.set_header("Set-Cookie", "session=hush-reply");
        reply.set_content("Wrong: " + request.get_header_value("Authorization"), "text/plain");
    });
    const httplib::Headers headers{
        {"Authorization", "Bearer hush-bearer-0123"}, {"Cookie", "a=hush-cookie"}, {"X-Odd", "hush-odd"}};
    EXPECT_THAT(
        post(
            R"({"prompt": "my key is hush-bearer-0123", "tools": [{"type": "mcp", "server_url": "http://127.0.0.1/?key=hush-url", "authorization": "hush-tool", "headers": {"X": "hush-header"}}], "api_key": "hush-field", "user": "hush-user"})",
            "/hush-path/v1/completions?sig=hush-query", headers)
            ->body,
        HasSubstr("hush-bearer"));
    post(R"({"prompt": "login", "pin": "hush-login"})", "/login");
    EXPECT_EQ(entries().size(), 2U);
    EXPECT_THAT(readFile(file), Not(HasSubstr("hush")));
    EXPECT_EQ(status(file).permissions(), std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
}

TEST_F(Capture, RefusesAnOversizedBodyAndThatBarsAPass) {
    serve([](const httplib::Request&, httplib::Response& reply) { reply.set_content("{}", "application/json"); });
    post(OddlySpacedBody);
    const httplib::Result reply = post(std::string(LargestCapturedBody + 1, ' '));
    ASSERT_TRUE(reply);
    EXPECT_EQ(reply->status, 413);
    EXPECT_THAT(reply->body, HasSubstr("64 MiB"));
    EXPECT_THAT(studyOfRequestsFile(file).caveat(), HasSubstr("Request 2 was left out"));
}

TEST_F(Capture, SaysThatTheServerIsGoneAndOpensWhenCutShort) {
    serve({});
    server.stop();
    listening.join();
    EXPECT_EQ(post(OddlySpacedBody)->status, 502);
    post(OddlySpacedBody);
    std::filesystem::resize_file(file, file_size(file) - 40);
    const PastedStudy read = studyOfRequestsFile(file);
    EXPECT_EQ(requestsOf(read.study).size(), 1U);
    EXPECT_THAT(read.caveat(), HasSubstr("cut short"));
    EXPECT_THROW(Proxy({"127.0.0.1:1", 0, file}), Error);
}

} // namespace
} // namespace neartie::test
