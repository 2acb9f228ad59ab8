#pragma once

#include "lab/server/gateway.h"
#include "lab/server/reply_writer.h"
#include "lab/server/template_clock.h"

#include <httplib.h>

namespace neartie::lab {

/// llama-server's routes.
class HttpServer : private httplib::Server {
public:
    /// Binds the port, or throws.
    HttpServer(const LabOptions& options, const Tokenizer& tokenizer, Scheduler& scheduler);

    /// Serves until the process ends.
    void serve() { listen_after_bind(); }

private:
    using PostHandler = std::function<void(const httplib::Request&, const Body&, httplib::Response&)>;

    /// A generating request on its way through the server.
    struct Exchange {
        std::shared_ptr<Job> job;
        ReplyForm form;
        Balancer::Lease replica;
        std::string gatewayKey;
    };

    void get(const char* route, const std::function<Body()>& answer);
    void post(const char* route, const PostHandler& answer);
    void addOpenAiRoutes();
    void addInformationRoutes();
    void addTextRoutes();
    void generate(const httplib::Request& request, const Body& body, ReplyForm form, httplib::Response& response);
    Exchange submit(const Body& body, ReplyForm form);
    bool relay(Exchange& exchange, httplib::DataSink& sink);

    const LabOptions& m_options;
    const Tokenizer& m_tokenizer;
    Scheduler& m_scheduler;
    TemplateClock m_clock;
    std::optional<Gateway> m_gateway;
    std::mutex m_submitting; ///< Gives a request its number, its template and its replica in one go.
    std::atomic_size_t m_requests = 0;
    Balancer m_balancer;
};

} // namespace neartie::lab
