#pragma once

#include "capture/passage.h"
#include "http/endpoint.h"

#include <functional>

namespace neartie {

/// The proxy's connection to the server, for one connection of a client.
class Upstream {
public:
    /// Each returns false to hang up.
    struct Receiver {
        std::function<bool()> head; ///< The passage has its status and its reply's headers.
        std::function<bool(std::string_view bytes)> body;
        std::function<bool()> stillWanted; ///< Asked about once a second.
    };

    explicit Upstream(const Endpoint& server);
    ~Upstream();
    Upstream(const Upstream&) = delete;
    Upstream& operator=(const Upstream&) = delete;

    /// Sends the passage's request, and returns when the reply has ended. Gives what went wrong, or nothing.
    std::string send(Passage& passage, const Receiver& receiver);

private:
    void* m_handle;
};

/// Whether a header belongs to one connection, so that a proxy does not pass it on.
bool isHopByHop(std::string_view name);

} // namespace neartie
