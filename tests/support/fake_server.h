#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace neartie::test {

/// What the fake knows about a request when it answers.
struct FakeRequest {
    std::string body;
    std::string prompt;
    int serial = 0;     ///< Generating requests before this one.
    int concurrent = 1; ///< Requests in flight, this one included, once the first step has passed.
    int maxTokens = 0;
};

struct FakeToken {
    int id = 0;
    std::string text;
    std::optional<double> logprob; ///< Empty: null.
    std::vector<FakeToken> top;
};

/// A reply, which a test may spoil in any way.
struct FakeReply {
    std::vector<FakeToken> tokens;
    std::string finish = "length";
    int status = 200;
    int reusedTokens = 0;
    bool logprobs = true;
    bool endMarker = true;
    bool hang = false;
    std::optional<std::string> rawBody;

    /// Adds to every logprob.
    void drift(double by);
    /// From this position on, the runner-up wins.
    void forkAt(std::size_t position);
};

struct FakeOptions {
    /// Gets the reply that a server that repeats would give. Called on the server's threads.
    std::function<void(const FakeRequest&, FakeReply&)> behave;
    bool llama = true;   ///< llama-server's protocol, or else plain OpenAI.
    bool serial = false; ///< One request at a time.
    int stepMs = 3;      ///< The time that a token takes.
    int holdMs = 0;      ///< The longest that a lone request waits for another, so that copies meet on a busy machine.
    int port = 0;        ///< 0: a free one.
    std::size_t threads = 32;
};

/// A scripted inference server on a loopback port, in this process.
class FakeServer {
public:
    explicit FakeServer(FakeOptions options = {});
    ~FakeServer();

    std::string url() const;
    /// The bodies of the generating requests so far.
    std::vector<std::string> requests() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace neartie::test
