#pragma once

#include "http/client.h"
#include "model/study.h"

namespace neartie {

/// One request of a user's traffic, from a paste or a log.
struct HttpExchange {
    /// Its URL, headers and key. A log may have only the route for a URL, or nothing at all.
    Arm server;
    std::string method = "POST";
    std::optional<std::string> body;
    int group = 0; ///< As in a Turn.
    double at = 0;
    std::optional<HttpReply> reply; ///< Set if a log has it.
    std::string flaw;               ///< Why it cannot be sent, as in "the log does not hold its body".

    /// Its URL without the scheme and the host.
    std::string_view path() const;
    /// Its route if that is one of a model, such as /v1/chat/completions. Otherwise it is empty.
    std::string routeOfModel() const;
};

} // namespace neartie
