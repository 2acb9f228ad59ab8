#include "support/measure.h"

#include "base/clock.h"
#include "store/recording_file.h"

#include <gmock/gmock.h>
#include <httplib.h>

namespace neartie::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view OneToken = "data: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n\n";

/// Every reply begins well. `goOn` then sends the rest, and is called again for as long as it gives true.
void expectFailure(const std::function<bool(httplib::DataSink&)>& goOn, const std::string& message,
                   double timeoutSeconds = 60) {
    httplib::Server server;
    server.Post("/v1/chat/completions", [&](const httplib::Request&, httplib::Response& response) {
        response.set_chunked_content_provider("text/event-stream", [&](std::size_t sent, httplib::DataSink& sink) {
            return sent == 0 ? sink.write(OneToken.data(), OneToken.size()) : goOn(sink);
        });
    });
    Study study =
        quickStudy({.name = "bad", .url = "127.0.0.1:" + std::to_string(server.bind_to_any_port("127.0.0.1"))});
    study.probes = {"repeat"};
    study.rounds = 1;
    study.request.timeoutSeconds = timeoutSeconds;
    const std::jthread listening([&] { server.listen_after_bind(); });
    while (!server.is_running())
        std::this_thread::yield();
    const Measured run(study);
    server.stop();
    EXPECT_EQ(run.findings.verdict, Verdict::Inconclusive);
    EXPECT_THAT(verdictOf(run.text), HasSubstr(message));
    EXPECT_TRUE(RecordingFile(run.file).exchange(AnswerId{0}).reply.starts_with(OneToken));
}

bool sendAndEnd(httplib::DataSink& sink, std::string_view bytes) {
    sink.write(bytes.data(), bytes.size());
    sink.done();
    return true;
}

TEST(BadServer, ThatHangsUpInMidStream) {
    expectFailure([](httplib::DataSink&) { return false; }, "transfer closed");
}

TEST(BadServer, ThatStalls) {
    expectFailure([](httplib::DataSink& sink) { return sleepFor(Seconds(0.01), {}), sink.is_writable(); }, "timed out",
                  0.5);
}

TEST(BadServer, ThatTrickles) {
    expectFailure([](httplib::DataSink& sink) { return sleepFor(Seconds(0.01), {}), sink.write(":", 1); }, "timed out",
                  0.5);
}

TEST(BadServer, ThatSendsGarbage) {
    expectFailure([](httplib::DataSink& sink) { return sendAndEnd(sink, "data: \xFF\x01{{\n\ndata: [DONE]\n\n"); },
                  "not JSON");
}

TEST(BadServer, ThatSendsWithoutEnd) {
    const std::string block(1U << 16U, ':');
    expectFailure([&](httplib::DataSink& sink) { return sink.write(block.data(), block.size()); }, "grew past");
}

TEST(BadServer, ThatErrsInMidStream) {
    expectFailure(
        [](httplib::DataSink& sink) { return sendAndEnd(sink, "data: {\"error\":\"no memory\"}\n\ndata: [DONE]\n\n"); },
        "no memory");
}

TEST(WideRound, Of512LosesNoAnswer) {
    const Measured run = measureFake({.stepMs = 1, .threads = 520}, [](Study& study) {
        study.widths = {512};
        study.rounds = 1;
        study.request.maxTokens = 4;
    });
    EXPECT_EQ(run.cell("width", 512).answers.size(), 1024U);
    EXPECT_EQ(run.findings.verdict, Verdict::NoDifferenceSeen) << verdictOf(run.text);
}

} // namespace
} // namespace neartie::test
