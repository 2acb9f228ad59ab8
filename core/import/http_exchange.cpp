#include "import/http_exchange.h"

#include "base/error.h"

namespace neartie {

std::string_view HttpExchange::path() const {
    const std::string_view url = server.url;
    const std::size_t scheme = url.starts_with('/') ? std::string_view::npos : url.find("://");
    return url.substr(std::min(url.find('/', scheme == std::string_view::npos ? 0 : scheme + 3), url.size()));
}

std::string HttpExchange::routeOfModel() const {
    try {
        const std::string route = Endpoint::parse((server.url.starts_with('/') ? "localhost" : "") + server.url).route;
        return method == "POST" && route != "/v1/models" ? route : "";
    } catch (const Error&) {
        return {};
    }
}

} // namespace neartie
