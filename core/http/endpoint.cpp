#include "http/endpoint.h"

#include "base/error.h"
#include "base/text.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

namespace neartie {
namespace {

std::string partOf(CURLU* url, CURLUPart part, unsigned flags = 0) {
    char* text = nullptr;
    curl_url_get(url, part, &text, flags);
    std::string value = text != nullptr ? text : "";
    curl_free(text);
    return value;
}

bool removeSuffix(std::string& text, std::string_view suffix) {
    const bool found = text.ends_with(suffix);
    if (found)
        text.resize(text.size() - suffix.size());
    return found;
}

bool isLoopback(const std::string& host) {
    const bool numeric = host.find_first_not_of("0123456789.") == std::string::npos;
    return host == "localhost" || host.ends_with(".localhost") || host == "[::1]" || host == "[::]" ||
           host == "0.0.0.0" || (numeric && host.starts_with("127."));
}

} // namespace

Endpoint Endpoint::parse(std::string_view url) {
    const std::string full = (contains(url, "://") ? "" : "http://") + std::string(trim(url));
    const std::unique_ptr<CURLU, void (*)(CURLU*)> parts(curl_url(), curl_url_cleanup);
    const bool parsed = curl_url_set(parts.get(), CURLUPART_URL, full.c_str(), 0) == CURLUE_OK;
    if (const std::string scheme = partOf(parts.get(), CURLUPART_SCHEME);
        !parsed || (scheme != "http" && scheme != "https"))
        throw Error("That is not an HTTP address. Write it as http://127.0.0.1:8080.");

    Endpoint endpoint;
    endpoint.query = partOf(parts.get(), CURLUPART_QUERY);
    endpoint.port = std::stoi(partOf(parts.get(), CURLUPART_PORT, CURLU_DEFAULT_PORT));
    endpoint.loopback = isLoopback(lowercase(partOf(parts.get(), CURLUPART_HOST)));
    std::string path = partOf(parts.get(), CURLUPART_PATH);
    while (path.ends_with('/'))
        path.pop_back();
    for (const char* route : {"/completion", "/api/generate", "/api/chat", "/generate", "/v1/systemone", "/v1/models"})
        removeSuffix(path, route);
    const bool wholeRoute = removeSuffix(path, "/chat/completions") || removeSuffix(path, "/completions");
    // Hosted services keep their OpenAI routes under a version of their own, such as /v1beta/openai.
    const bool versioned =
        path.ends_with("/v2") || path.ends_with("/v3") || path.ends_with("/v4") || contains(path, "/v1");
    if (!removeSuffix(path, "/v1") && (wholeRoute || versioned))
        endpoint.apiPath.clear();
    for (const CURLUPart part : {CURLUPART_PATH, CURLUPART_QUERY, CURLUPART_FRAGMENT})
        curl_url_set(parts.get(), part, nullptr, 0);
    endpoint.root = partOf(parts.get(), CURLUPART_URL);
    removeSuffix(endpoint.root, "/");
    endpoint.root += path;
    return endpoint;
}

std::string Endpoint::routeOf(std::string_view url) {
    const auto pathOf = [](std::string_view text) {
        text.remove_prefix(contains(text, "://") ? text.find("://") + 3 : 0);
        text = text.substr(0, text.find_first_of("?#"));
        return std::string(text.substr(std::min(text.find('/'), text.size())));
    };
    const std::string path = pathOf(trim(url));
    const std::string route = path.substr(std::min(pathOf(parse(url).root).size(), path.size()));
    if (route.size() < 2)
        throw Error("Neartie does not know this URL's route. It should end as /v1/chat/completions does.");
    return route;
}

std::string Endpoint::urlOf(std::string_view route) const {
    const char* joiner = query.empty() ? "" : contains(route, "?") ? "&" : "?";
    return fmt::format("{}{}{}{}", root, route, joiner, query);
}

} // namespace neartie
