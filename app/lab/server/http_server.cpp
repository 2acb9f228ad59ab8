#include "lab/server/http_server.h"

namespace neartie::lab {
namespace {

constexpr std::size_t LargestBody = std::size_t{32} << 20U;

/// A thread for each open connection, kept for the next. The library's pool of 8 would silently cap the width, and a
/// large fixed one would slow every start.
class GrowingPool : public httplib::TaskQueue {
public:
    void enqueue(std::function<void()> task) override {
        const std::scoped_lock lock(m_mutex);
        m_tasks.push_back(std::move(task));
        if (m_tasks.size() > m_idle)
            m_threads.emplace_back([this](const std::stop_token& stop) { work(stop); });
        m_queued.notify_one();
    }

    void shutdown() override { m_threads.clear(); }

private:
    void work(const std::stop_token& stop) {
        std::unique_lock lock(m_mutex);
        for (++m_idle; m_queued.wait(lock, stop, [this] { return !m_tasks.empty(); }); ++m_idle) {
            --m_idle;
            const std::function<void()> task = std::move(m_tasks.front());
            m_tasks.pop_front();
            lock.unlock();
            task();
            lock.lock();
        }
    }

    std::mutex m_mutex;
    std::condition_variable_any m_queued;
    std::deque<std::function<void()>> m_tasks;
    std::size_t m_idle = 0;
    std::vector<std::jthread> m_threads;
};

void sendBody(httplib::Response& response, const Body& body) {
    response.set_content(dumpBody(body), "application/json");
}

void sendError(httplib::Response& response, int status, const BadRequest& error) {
    Body fields = error.details;
    fields["code"] = status;
    fields["message"] = error.what();
    response.status = status;
    sendBody(response, {{"error", fields}});
}

} // namespace

HttpServer::HttpServer(const LabOptions& options, const Tokenizer& tokenizer, Scheduler& scheduler)
    : m_options(options), m_tokenizer(tokenizer), m_scheduler(scheduler), m_clock(options),
      m_balancer(options.replicas, options.balance, options.mechanisms.seed.value_or(freshSeed())) {
    new_task_queue = [] { return new GrowingPool; };
    set_tcp_nodelay(true);
    set_keep_alive_max_count(1);
    set_payload_max_length(LargestBody);
    // A client may hold back a request's last byte until its turn comes.
    set_read_timeout(std::chrono::minutes(10));
    // The library's default, SO_REUSEPORT, would let two labs share a port unnoticed.
    set_socket_options([](socket_t socket) {
        const int on = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    set_error_handler([](const httplib::Request&, httplib::Response& response) {
        if (response.status == 404)
            sendError(response, 404, BadRequest("File Not Found", {{"type", "not_found_error"}}));
        else if (response.body.empty())
            sendError(response, response.status, BadRequest("the request could not be served"));
    });
    if (options.gatewayCache)
        m_gateway.emplace(*options.gatewayCache);
    if (options.gatewayCache == GatewayCache::LiteLlm)
        set_post_routing_handler([](const httplib::Request&, httplib::Response& response) {
            response.set_header("x-litellm-call-id", uniqueId());
        });
    addOpenAiRoutes();
    if (!options.openAiOnly) {
        addInformationRoutes();
        addTextRoutes();
    }
    if (!bind_to_port(options.host, options.port))
        throw std::runtime_error("cannot listen on " + options.host + ':' + std::to_string(options.port));
    // The library's backlog of 5 would hold back a wide round.
    ::listen(svr_sock_, 2048);
}

void HttpServer::get(const char* route, const std::function<Body()>& answer) {
    Get(route, [answer](const httplib::Request&, httplib::Response& response) { sendBody(response, answer()); });
}

void HttpServer::post(const char* route, const PostHandler& answer) {
    Post(route, [answer](const httplib::Request& request, httplib::Response& response) {
        try {
            answer(request, parseBody(request.body), response);
        } catch (const BadRequest& error) {
            sendError(response, 400, error);
        } catch (const Body::exception& error) {
            sendError(response, 400, BadRequest(error.what()));
        }
    });
}

void HttpServer::addOpenAiRoutes() {
    get("/health", [] { return Body{{"status", "ok"}}; });
    get("/v1/models", [this] {
        const Body model{{"id", ModelName}, {"object", "model"}, {"owned_by", "neartie-lab"}};
        Body models = Body::array({model});
        for (std::size_t id = 0; id < m_options.adapters; ++id)
            models.emplace_back(model).update({{"id", adapterName(id)}, {"parent", ModelName}});
        return Body{{"object", "list"}, {"data", models}};
    });
    post("/v1/chat/completions",
         [this](const httplib::Request& request, const Body& body, httplib::Response& response) {
             generate(request, body, {.chat = true, .stream = flagIn(body, "stream")}, response);
         });
}

void HttpServer::addInformationRoutes() {
    get("/lora-adapters", [this] {
        Body adapters = Body::array();
        for (std::size_t id = 0; id < m_options.adapters; ++id)
            adapters.push_back({{"id", id}, {"path", adapterName(id) + " (built in)"}, {"scale", 0.0}});
        return adapters;
    });
    get("/props", [this] {
        const Body settings{{"n_ctx", ContextTokens}, {"params", settingsOf(m_options.defaults)}};
        return Body{{"build_info", BuildInfo},
                    {"model_path", "the lab's tiny model (built in)"},
                    {"model_alias", ModelName},
                    {"total_slots", m_options.slots},
                    {"default_generation_settings", settings}};
    });
    get("/slots", [this] {
        Body slots = Body::array();
        for (const bool busy : m_scheduler.busySlots())
            slots.push_back({{"id", slots.size()}, {"n_ctx", ContextTokens}, {"is_processing", busy}});
        return slots;
    });
}

void HttpServer::addTextRoutes() {
    post("/apply-template", [this](const httplib::Request&, const Body& body, httplib::Response& response) {
        sendBody(response, {{"prompt", m_clock.preamble(m_requests) + applyTemplate(body)}});
    });
    post("/tokenize", [this](const httplib::Request&, const Body& body, httplib::Response& response) {
        const Tokens tokens = m_tokenizer.encode(body.at("content").get<std::string>(), flagIn(body, "add_special"));
        sendBody(response, {{"tokens", tokens}});
    });
    post("/detokenize", [this](const httplib::Request&, const Body& body, httplib::Response& response) {
        sendBody(response, {{"content", m_tokenizer.decode(readTokens(body.at("tokens"), m_tokenizer))}});
    });
    post("/completion", [this](const httplib::Request& request, const Body& body, httplib::Response& response) {
        generate(request, body, {.stream = flagIn(body, "stream"), .returnTokens = flagIn(body, "return_tokens")},
                 response);
    });
}

/// Whole replies are chunked too, because only a content provider can see that the client has hung up.
void HttpServer::generate(const httplib::Request& request, const Body& body, ReplyForm form,
                          httplib::Response& response) {
    rejectFields(body, m_options.rejectedFields);
    const char* contentType = form.stream ? "text/event-stream" : "application/json";
    std::string gatewayKey;
    if (m_gateway) {
        gatewayKey = Gateway::keyOf(request);
        if (const std::optional<std::string> stored = m_gateway->lookUp(gatewayKey, body, response)) {
            response.set_content(*stored, contentType);
            return;
        }
        form.id = "chatcmpl-" + uniqueId();
    }
    const auto exchange = std::make_shared<Exchange>(submit(body, std::move(form)));
    exchange->gatewayKey = std::move(gatewayKey);
    response.set_chunked_content_provider(
        contentType, [this, exchange](std::size_t, httplib::DataSink& sink) { return relay(*exchange, sink); },
        [exchange](bool) { exchange->job->cancel(); });
}

HttpServer::Exchange HttpServer::submit(const Body& body, ReplyForm form) {
    const std::scoped_lock lock(m_submitting);
    std::vector<Generation> generations =
        form.chat ? std::vector{readChat(body, m_clock.preamble(m_requests), m_options, m_tokenizer)}
                  : readCompletion(body, m_options, m_tokenizer);
    const std::size_t number = m_requests++;
    Balancer::Lease replica = m_balancer.assign();
    for (Generation& generation : generations) {
        generation.request = number;
        generation.replica = *replica;
    }
    form.faults = m_options.replyFaults;
    if (const std::optional<std::size_t> adapter = namedAdapter(body, m_options.adapters))
        form.model = adapterName(*adapter);
    if (m_options.nameReplicas)
        form.replicaName = "replica-" + std::to_string(*replica);
    const auto job = std::make_shared<Job>(std::move(generations));
    m_scheduler.submit(job);
    return {.job = job, .form = std::move(form), .replica = std::move(replica)};
}

/// Returns false if the client has hung up.
bool HttpServer::relay(Exchange& exchange, httplib::DataSink& sink) {
    ReplyWriter writer(*exchange.job, m_tokenizer, exchange.form);
    std::string reply;
    while (!writer.complete()) {
        std::string bytes;
        for (const Event& event : exchange.job->collect(Milliseconds(20)))
            bytes += writer.add(event);
        if (m_gateway)
            reply += bytes;
        // Before the last bytes leave, so that the client's next request finds the replica free and the reply stored.
        if (writer.complete()) {
            exchange.replica.reset();
            if (m_gateway)
                m_gateway->store(exchange.gatewayKey, reply);
        }
        if (bytes.empty() ? !sink.is_writable() : !sink.write(bytes.data(), bytes.size()))
            return false;
    }
    sink.done();
    return true;
}

} // namespace neartie::lab
