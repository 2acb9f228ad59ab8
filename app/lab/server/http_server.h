#pragma once

#include "lab/server/options.h"
#include "lab/server/reply_writer.h"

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
    void get(const char* route, const std::function<Body()>& answer);
    void post(const char* route, const std::function<void(const Body&, httplib::Response&)>& answer);
    void addInformationRoutes();
    void addTextRoutes();
    void generate(std::vector<Generation> generations, ReplyForm form, httplib::Response& response);

    const LabOptions& m_options;
    const Tokenizer& m_tokenizer;
    Scheduler& m_scheduler;
};

} // namespace neartie::lab
