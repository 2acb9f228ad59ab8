#pragma once

#include "lab/server/options.h"
#include "lab/server/requests.h"

#include <httplib.h>

namespace neartie::lab {

/// Sixteen hexadecimal digits that no other reply has.
std::string uniqueId();

/// A gateway in front of the server, which stores whole replies and replays their bytes. Any thread may call it.
class Gateway {
public:
    explicit Gateway(GatewayCache kind) : m_kind(kind) {}

    static std::string keyOf(const httplib::Request& request) { return request.path + '\n' + request.body; }

    /// Sets the headers that tell a hit from a miss, and returns the stored reply on a hit.
    std::optional<std::string> lookUp(const std::string& key, const Body& body, httplib::Response& response);
    /// The first reply under a key stays, until it is the oldest and room is needed.
    void store(const std::string& key, const std::string& reply);

private:
    using Replies = std::map<std::string, std::string>;

    GatewayCache m_kind;
    std::mutex m_mutex;
    Replies m_replies;
    std::deque<Replies::iterator> m_oldestFirst;
    std::size_t m_heldBytes = 0;
};

} // namespace neartie::lab
