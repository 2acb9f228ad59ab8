#include "support/fake_server.h"

#include <httplib.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <utility>

namespace neartie::test {
namespace {

using nlohmann::json;

FakeReply steadyReply(const FakeRequest& request, int topLogprobs) {
    const std::vector<std::string> words{" The", " quick", " fox", " ran", " over", " a",
                                         " low", " wall",  " and", " hid", "."};
    const std::size_t shift = std::hash<std::string>()(request.prompt) % words.size();
    FakeReply reply{.logprobs = topLogprobs > 0};
    for (int position = 0; position < request.maxTokens; ++position) {
        std::vector<FakeToken> top;
        for (int rank = 0; rank < std::max(topLogprobs, 2); ++rank) {
            const std::size_t word = (shift + position + rank * 3UL) % words.size();
            const auto logprob =
                static_cast<float>(-0.31 - 0.0137 * (position % 17) - rank * (0.83 + 0.011 * (position % 7)));
            top.push_back({static_cast<int>(100 + word + rank / 11 * 11UL), words[word], logprob});
        }
        reply.tokens.push_back({top[0].id, top[0].text, top[0].logprob, top});
    }
    return reply;
}

json entryOf(const FakeToken& token, bool ids) {
    json entry{{"token", token.text}, {"logprob", token.logprob ? json(*token.logprob) : json()}};
    if (ids)
        entry["id"] = token.id;
    for (const FakeToken& alternative : token.top)
        entry["top_logprobs"].push_back(entryOf(alternative, ids));
    return entry;
}

/// A whole reply, or one event of a stream.
json frameOf(const FakeReply& reply, std::size_t from, std::size_t to, bool last, bool llama, bool stream,
             double decodeMs) {
    std::string text;
    json entries = json::array();
    json ids = json::array();
    for (std::size_t index = from; index < to; ++index) {
        text += reply.tokens[index].text;
        entries.push_back(entryOf(reply.tokens[index], llama));
        ids.push_back(reply.tokens[index].id);
    }
    if (llama) {
        json frame{{"content", text}, {"tokens", ids}, {"stop", last}, {"tokens_predicted", to}};
        if (reply.logprobs)
            frame["completion_probabilities"] = entries;
        if (last) {
            frame["stop_type"] = reply.finish == "length" ? "limit" : "eos";
            frame["timings"] = {{"cache_n", reply.reusedTokens}, {"predicted_n", to}, {"predicted_ms", decodeMs}};
        }
        return frame;
    }
    json frame{{"choices", json::array({{{"index", 0},
                                         {stream ? "delta" : "message", {{"content", text}}},
                                         {"logprobs", reply.logprobs ? json{{"content", entries}} : json()},
                                         {"finish_reason", last ? json(reply.finish) : json()}}})}};
    if (last)
        frame["usage"] = {{"completion_tokens", to}};
    if (last && reply.reusedTokens > 0)
        frame["usage"]["prompt_tokens_details"] = {{"cached_tokens", reply.reusedTokens}};
    return frame;
}

} // namespace

void FakeReply::drift(double by) {
    for (FakeToken& token : tokens) {
        for (FakeToken& alternative : token.top)
            alternative.logprob = static_cast<float>(*alternative.logprob + by);
        token.logprob = token.top[0].logprob;
    }
}

void FakeReply::forkAt(std::size_t position) {
    for (; position < tokens.size(); ++position) {
        std::vector<FakeToken> top = tokens[position].top;
        std::swap(top[0].id, top[1].id);
        std::swap(top[0].text, top[1].text);
        tokens[position] = {top[0].id, top[0].text, top[0].logprob, top};
    }
}

struct FakeServer::State {
    /// Held from a request's turn to its last byte.
    struct Turn {
        explicit Turn(State& owner) : state(owner) {
            std::unique_lock lock(state.mutex);
            state.activeChanged.wait(lock, [this] { return !state.options.serial || state.active == 0; });
            ++state.active;
            state.activeChanged.notify_all();
            state.activeChanged.wait_for(lock, std::chrono::milliseconds(state.options.holdMs),
                                         [this] { return state.active > 1; });
        }
        ~Turn() { end(); }
        void end() {
            const std::scoped_lock lock(state.mutex);
            state.active -= std::exchange(open, false) ? 1 : 0;
            state.activeChanged.notify_all();
        }
        State& state;
        bool open = true;
    };

    void step(std::size_t count = 1) const {
        std::this_thread::sleep_for(std::chrono::milliseconds(options.stepMs) * count);
    }

    FakeReply decide(const httplib::Request& http, const json& body) {
        FakeRequest request{
            .body = http.body,
            .prompt =
                body.contains("messages") ? body["messages"].back().value("content", "") : body.value("prompt", ""),
            .maxTokens = body.value("n_predict", body.value("max_tokens", body.value("max_completion_tokens", 16)))};
        step();
        {
            const std::scoped_lock lock(mutex);
            request.serial = static_cast<int>(bodies.size());
            request.concurrent = active;
            bodies.push_back(http.body);
        }
        FakeReply reply = steadyReply(request, body.value("n_probs", body.value("top_logprobs", 0)));
        if (options.behave)
            options.behave(request, reply);
        return reply;
    }

    bool stream(const FakeReply& reply, bool llama, Turn& turn, httplib::DataSink& sink) const {
        const auto send = [&](const std::string& data) {
            const std::string event = "data: " + data + "\n\n";
            return sink.write(event.data(), event.size());
        };
        const std::size_t count = reply.tokens.size();
        for (std::size_t index = 0; index < count; ++index) {
            step();
            if (!send(frameOf(reply, index, index + 1, false, llama, true, 0).dump()))
                return false;
        }
        turn.end();
        if (reply.endMarker) {
            send(frameOf(reply, count, count, true, llama, true, 0).dump());
            if (!llama)
                send("[DONE]");
        }
        sink.done();
        return true;
    }

    void generate(const httplib::Request& http, httplib::Response& response) {
        const auto turn = std::make_shared<Turn>(*this);
        const json body = json::parse(http.body);
        const FakeReply reply = decide(http, body);
        const bool llama = http.path == "/completion";
        if (reply.hang)
            turn->end();
        while (reply.hang && !closing)
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        response.status = reply.status;
        if (reply.rawBody || reply.status != 200) {
            response.set_content(reply.rawBody.value_or(R"({"error":{"message":"out of order"}})"), "application/json");
        } else if (body.value("stream", false)) {
            response.set_chunked_content_provider("text/event-stream",
                                                  [this, reply, llama, turn](std::size_t, httplib::DataSink& sink) {
                                                      return stream(reply, llama, *turn, sink);
                                                  });
        } else {
            const std::size_t count = reply.tokens.size();
            step(count);
            response.set_content(
                frameOf(reply, 0, count, true, llama, false, static_cast<double>(count) * options.stepMs).dump(),
                "application/json");
        }
    }

    void route() {
        const auto fixed = [this](const char* path, const json& body) {
            server.Get(path, [body](auto&, auto& response) { response.set_content(body.dump(), "application/json"); });
        };
        fixed("/health", {{"status", "ok"}});
        fixed("/v1/models", {{"data", json::array({{{"id", "fake"}}})}});
        server.Post(options.llama ? "/completion|/v1/chat/completions" : "/v1/chat/completions",
                    [this](auto& http, auto& response) { generate(http, response); });
        if (!options.llama)
            return;
        fixed("/props", {{"build_info", "b0-fake"}, {"total_slots", options.serial ? 1 : 64}});
        server.Get("/slots", [this](auto&, auto& response) {
            const std::scoped_lock lock(mutex);
            response.set_content(json::array({{{"is_processing", active > 0}}}).dump(), "application/json");
        });
        server.Post("/apply-template", [](const httplib::Request& http, auto& response) {
            const json body = json::parse(http.body);
            std::string prompt;
            for (const json& message : body["messages"])
                prompt += message.value("content", "");
            response.set_content(json{{"prompt", prompt}}.dump(), "application/json");
        });
    }

    /// The library's backlog of 5 would hold back a wide round.
    struct WideServer : httplib::Server {
        void widenBacklog() { ::listen(svr_sock_, 1024); }
    };

    FakeOptions options;
    WideServer server;
    std::thread thread;
    int port = 0;
    std::atomic_bool closing = false;
    std::mutex mutex;
    std::condition_variable activeChanged;
    int active = 0;
    std::vector<std::string> bodies;
};

FakeServer::FakeServer(FakeOptions options) : m_state(std::make_unique<State>()) {
    State& state = *m_state;
    state.options = std::move(options);
    state.server.new_task_queue = [threads = state.options.threads] { return new httplib::ThreadPool(threads); };
    state.server.set_tcp_nodelay(true);
    state.route();
    state.port = state.options.port;
    if (state.port == 0)
        state.port = state.server.bind_to_any_port("127.0.0.1");
    else if (!state.server.bind_to_port("127.0.0.1", state.port))
        throw std::runtime_error("the port is taken");
    state.server.widenBacklog();
    state.thread = std::thread([&state] { state.server.listen_after_bind(); });
    while (!state.server.is_running())
        std::this_thread::yield();
}

FakeServer::~FakeServer() {
    m_state->closing = true;
    m_state->server.stop();
    m_state->thread.join();
}

std::string FakeServer::url() const {
    return "http://127.0.0.1:" + std::to_string(m_state->port);
}

std::vector<std::string> FakeServer::requests() const {
    const std::scoped_lock lock(m_state->mutex);
    return m_state->bodies;
}

} // namespace neartie::test
