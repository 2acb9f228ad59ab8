#pragma once

#include <string>
#include <string_view>

namespace neartie {

/// Where a server is, and the key that it wants.
struct Endpoint {
    std::string root;            ///< "http://host:8080", with any prefix that a proxy adds.
    std::string apiPath = "/v1"; ///< Where the OpenAI routes are, below the root.
    std::string query;
    std::string apiKey;
    int port = 0;
    bool loopback = false;

    /// Takes what users paste: with or without a scheme, /v1 or a whole route. Throws Error.
    static Endpoint parse(std::string_view url);
    /// The part of a whole URL that lies below its root.
    static std::string routeOf(std::string_view url);
    std::string urlOf(std::string_view route) const;
};

} // namespace neartie
