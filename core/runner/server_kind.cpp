#include "runner/server_kind.h"

#include "engines/adapter.h"
#include "engines/engine.h"
#include "http/rate_limit.h"
#include "store/secrets.h"

namespace neartie {

bool servesDecisions(const Arm& arm) {
    Endpoint endpoint = Endpoint::parse(arm.url);
    endpoint.apiKey = apiKeyOf(arm);
    const auto send = [&](const std::string& route, std::optional<std::string> body) {
        return fetchPatiently(endpoint, {.route = route, .body = std::move(body)}, {});
    };
    return arm.url.ends_with("/systemone") || decisionEngine().connect({send, endpoint.apiPath}, false) != nullptr;
}

} // namespace neartie
