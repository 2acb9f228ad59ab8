#include "import/http_exchange.h"

#include "base/error.h"

namespace neartie {

std::string HttpExchange::routeOfModel() const {
    try {
        const std::string route = Endpoint::parse((server.url.starts_with('/') ? "localhost" : "") + server.url).route;
        return method == "POST" && route != "/v1/models" ? route : "";
    } catch (const Error&) {
        return {};
    }
}

} // namespace neartie
