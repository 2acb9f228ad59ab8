#include "import/pasted_headers.h"

#include "base/error.h"
#include "base/text.h"
#include "masking/harmless.h"

#include <fmt/format.h>

#include <cstdlib>

namespace neartie {

std::string withEnvironment(std::string_view word) {
    std::string text;
    for (bool isName = false; const std::string_view part : split(word, VariableMark[0])) {
        const char* value = isName ? std::getenv(std::string(part).c_str())
                                   : nullptr; // NOLINT(concurrency-mt-unsafe): nothing sets the environment.
        if (isName && value == nullptr)
            throw Error(fmt::format(
                "The command uses the variable {0}, which is not set. Export it, or put {0}=... on a line before the command.",
                part));
        text += isName ? value : part;
        isName = !isName;
    }
    return text;
}

bool describesClient(std::string_view header) {
    const std::string name = lowercase(header);
    return name.starts_with(':') || name.starts_with("sec-") || name.starts_with("x-stainless-") ||
           name.starts_with("x-forwarded-") || name.ends_with("request-id") ||
           isAmong(
               name,
               " host accept accept-language content-type user-agent origin referer priority pragma cache-control "
               "traceparent tracestate baggage sentry-trace idempotency-key keep-alive x-app x-title http-referer content-length ");
}

void addHeader(const std::string& name, std::string_view value, Arm& server) {
    // These belong to one connection, and Neartie makes its own.
    if (isAmong(lowercase(name), " content-length connection accept-encoding transfer-encoding te expect ") ||
        (lowercase(name) == "content-type" && value == "application/json"))
        return;
    const bool hasKey = !server.apiKeyEnv.empty() || !server.pastedKey.empty();
    if (!namesSecret(name) || (hasKey && lowercase(name) != "authorization") || value.empty()) {
        // In HTTP, a header that stands twice is a list.
        std::string& kept = server.headers[name];
        kept += (kept.empty() ? "" : lowercase(name) == "cookie" ? "; " : ", ") + withEnvironment(value);
        return;
    }
    // An arm has one key. One that came earlier, such as a cookie, stays in its header.
    for (auto& header : server.headers)
        header.second = replaceAll(header.second, KeyPlaceholder,
                                   server.apiKeyEnv.empty()
                                       ? server.pastedKey
                                       : withEnvironment(fmt::format("{0}{1}{0}", VariableMark, server.apiKeyEnv)));
    const std::size_t begin = lowercase(name) == "authorization" ? value.rfind(' ') + 1 : 0;
    const std::vector<std::string_view> parts = split(value.substr(begin), VariableMark[0]);
    const bool isVariable = parts.size() == 3 && parts[0].empty() && parts[2].empty();
    server.apiKeyEnv = isVariable ? parts[1] : "";
    server.pastedKey = isVariable ? "" : withEnvironment(value.substr(begin));
    if (lowercase(trim(value.substr(0, begin))) != "bearer")
        server.headers[name] = withEnvironment(value.substr(0, begin)) + KeyPlaceholder;
}

} // namespace neartie
