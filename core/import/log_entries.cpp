#include "import/log_entries.h"

#include "base/base64.h"
#include "base/patterns.h"
#include "base/text.h"
#include "import/pasted_headers.h"
#include "masking/harmless.h"
#include "masking/marks.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>

namespace neartie {
namespace {

/// The first of these members that holds anything. Databases write an absent one as "{}".
const Json& firstMemberOf(const Json& row, std::initializer_list<const char*> keys) {
    for (const char* key : keys)
        if (const Json& value = member(row, key);
            !value.empty() && value != "{}" && !(value.is_string() && textOf(value).empty()))
            return value;
    return member(row, "");
}

std::string bytesOfBody(const Json& body) {
    return body.is_string() ? textOf(body) : dumpJson(body);
}

Json objectOf(const Json& value) {
    return value.is_string() ? parseJsonOrNull(textOf(value)) : value;
}

/// From a date in ISO 8601, or from seconds or milliseconds since 1970.
std::optional<double> secondsOf(const Json& time) {
    static const Pattern date(R"((\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d):(\d\d(?:\.\d+)?)(?:Z|([+-]\d\d):?(\d\d)?)?)");
    if (const std::optional<double> number = numberOf(time); number && std::isfinite(*number))
        return *number > 1e11 ? *number / 1e3 : *number;
    const std::string text = textOf(time);
    const auto parts = date.groupsOf(text);
    if (!parts)
        return std::nullopt;
    const auto whole = [&](std::size_t index) {
        return (*parts)[index].empty() ? 0 : std::stoi(std::string((*parts)[index]));
    };
    const std::chrono::sys_days day = std::chrono::year(whole(0)) / whole(1) / whole(2);
    const int zoneMinutes = whole(6) * 60 + ((*parts)[6].starts_with('-') ? -whole(7) : whole(7));
    double second = 0;
    std::from_chars((*parts)[5].data(), (*parts)[5].data() + (*parts)[5].size(), second);
    return Seconds(day.time_since_epoch()).count() + (whole(3) * 60 + whole(4) - zoneMinutes) * 60 + second;
}

void addLoggedHeader(const std::string& name, const std::string& value, LogEntry& entry) {
    if (describesClient(name))
        return;
    if (!contains(value, MaskMark) && !contains(value, "***")) {
        addHeader(name, replaceAll(value, VariableMark, ""), entry.exchange.server);
    } else {
        entry.maskedHeaders.push_back(name);
        if (lowercase(name).ends_with("api-key"))
            entry.exchange.server.headers[name] = KeyPlaceholder;
    }
}

LogEntry entryOfHar(const Json& value) {
    const Json& request = member(value, "request");
    const Json& response = member(value, "response");
    LogEntry entry{{.server = {.url = textOf(member(request, "url"))}, .method = textOf(member(request, "method"))},
                   secondsOf(member(value, "startedDateTime")),
                   numberOf(member(value, "time")).value_or(0) / 1e3};
    for (const Json& header : arrayAt(request, "headers"))
        addLoggedHeader(textOf(member(header, "name")), textOf(member(header, "value")), entry);
    if (const Json& text = member(member(request, "postData"), "text"); text.is_string())
        entry.exchange.body = textOf(text);
    else if (integerOf(member(request, "bodySize")) > 0 || !entry.exchange.routeOfModel().empty())
        entry.exchange.flaw = "the file does not hold its body";

    HttpReply& reply = entry.exchange.reply.emplace();
    reply.status =
        static_cast<int>(std::clamp<std::int64_t>(integerOf(member(response, "status")).value_or(200), 0, 999));
    for (const Json& header : arrayAt(response, "headers"))
        reply.headers += textOf(member(header, "name")) + ": " + textOf(member(header, "value")) + "\n";
    const Json& content = member(response, "content");
    reply.body = textOf(member(content, "text"));
    if (member(content, "encoding") == "base64")
        reply.body = fromBase64(reply.body).value_or("");
    reply.error = textOf(member(response, "_error"));
    return entry;
}

bool holdsQuestion(const Json& body) {
    return std::ranges::any_of(
        std::array{"messages", "prompt", "input", "inputs", "input_ids", "text", "text_input", "documents"},
        [&](const char* key) { return body.contains(key); });
}

/// Where a body was sent, if its log does not say.
std::string likelyRouteOf(const Json& body, const Json& reply, const std::string& callType) {
    const bool hasMessages = body.contains("messages");
    if (hasMessages &&
        (contains(callType, "anthropic") || member(reply, "type") == "message" || body.contains("system")))
        return "/v1/messages";
    if (body.contains("options") || reply.contains("done_reason"))
        return hasMessages ? "/api/chat" : "/api/generate";
    if (hasMessages)
        return "/v1/chat/completions";
    if (body.contains("prompt"))
        return body.contains("n_predict") || reply.contains("tokens_predicted") ? "/completion" : "/v1/completions";
    if (body.contains("documents"))
        return "/v1/rerank";
    if (!body.contains("input"))
        return "/generate";
    const bool generates = contains(callType, "responses") || reply.contains("output") ||
                           body.contains("instructions") || body.contains("max_output_tokens") ||
                           body.contains("temperature") || body.contains("tools");
    return generates ? "/v1/responses" : "/v1/embeddings";
}

/// LiteLLM's standard payload has the messages apart from the other fields.
Json bodyOfLiteLlmPayload(const Json& row) {
    Json body{{"model", firstMemberOf(row, {"model_group", "model"})}};
    const std::string callType = textOf(member(row, "call_type"));
    const Json messages = objectOf(member(row, "messages"));
    body[contains(callType, "embedding") || contains(callType, "responses") ? "input"
         : contains(callType, "text_completion")                            ? "prompt"
                                                                            : "messages"] =
        messages.is_null() ? member(row, "messages") : messages;
    const Json parameters = objectOf(member(row, "model_parameters"));
    for (const auto& each : parameters.items())
        if (each.key() == "extra_body" && each.value().is_object())
            body.update(each.value());
        else if (!each.value().is_null() && !isAmong(each.key(), " extra_body max_retries timeout "))
            body[each.key()] = each.value();
    return body;
}

std::optional<HttpReply> replyOfRow(const Json& row) {
    const Json& logged = firstMemberOf(row, {"response", "response_body", "reply"});
    const Json& body = logged.contains("body") ? member(logged, "body") : logged;
    const Json& failure = firstMemberOf(row, {"error", "error_str"});
    if (body.is_null() && failure.is_null())
        return std::nullopt;
    const auto status = integerOf(firstMemberOf(logged.contains("body") ? logged : row, {"status_code", "status"}));
    HttpReply reply{.status = static_cast<int>(std::clamp<std::int64_t>(status.value_or(200), 0, 999))};
    // A stream is often logged as the list of its events.
    if (body.is_array() && element(body, 0).contains("choices"))
        for (const Json& event : body)
            reply.body += "data: " + dumpJson(event) + "\n\n";
    else
        reply.body = body.is_null() ? dumpJson({{"error", failure}}) : bytesOfBody(body);
    if (const Json& hit = member(row, "cache_hit"); hit == true || hit == "True")
        reply.headers = "x-cache: hit\n";
    return reply;
}

std::optional<LogEntry> entryOfRow(const Json& row) {
    const bool isOfLiteLlm = row.contains("call_type") || row.contains("model_parameters");
    const Json& logged = firstMemberOf(row, {"request", "proxy_server_request", "request_body"});
    const Json envelope = logged.is_null() ? row : objectOf(logged);
    const bool isBareBody = !isOfLiteLlm && holdsQuestion(row) &&
                            !firstMemberOf(row, {"model", "temperature", "max_tokens", "n_predict"}).is_null() &&
                            firstMemberOf(row, {"response", "expected", "answer", "target"}).is_null();
    const Json body = !member(envelope, "body").is_null()            ? member(envelope, "body")
                      : holdsQuestion(envelope) && !logged.is_null() ? logged
                      : isOfLiteLlm                                  ? bodyOfLiteLlmPayload(row)
                      : isBareBody                                   ? row
                                                                     : Json();
    const Json fields = objectOf(body);
    std::string url = textOf(firstMemberOf(envelope, {"url", "path", "endpoint", "route"}));
    url = url.empty() ? textOf(firstMemberOf(row, {"url", "path", "endpoint", "route"})) : url;
    if (!holdsQuestion(fields) && !(envelope.contains("method") && !url.empty()))
        return std::nullopt;

    LogEntry entry{.exchange = {.reply = replyOfRow(row)}, .routeIsGuessed = url.empty()};
    HttpExchange& exchange = entry.exchange;
    exchange.server.url = !url.empty()
                              ? url
                              : likelyRouteOf(fields, exchange.reply ? parseJsonOrNull(exchange.reply->body) : Json(),
                                              textOf(member(row, "call_type")));
    exchange.method = member(envelope, "method").is_string() ? textOf(member(envelope, "method")) : "POST";
    if (!body.is_null())
        exchange.body = bytesOfBody(body);
    for (const auto& header : member(envelope.contains("headers") ? envelope : row, "headers").items())
        addLoggedHeader(header.key(), textOf(header.value()), entry);
    if (isOfLiteLlm && (contains(exchange.body.value_or(""), "redacted-by-litellm") ||
                        contains(exchange.body.value_or(""), "litellm_truncated") ||
                        (fields.contains("messages") && member(fields, "messages").empty())))
        exchange.flaw =
            "LiteLLM did not log its whole prompt. Turn on store_prompts_in_spend_logs, or use neartie record";

    entry.began =
        secondsOf(firstMemberOf(row, {"startTime", "start_time", "started_at", "start", "timestamp", "time", "ts"}));
    const std::optional<double> ended = secondsOf(firstMemberOf(row, {"endTime", "end_time", "ended_at", "end"}));
    entry.seconds = entry.began && ended
                        ? *ended - *entry.began
                        : numberOf(firstMemberOf(row, {"duration_ms", "latency_ms"})).value_or(0) / 1e3 +
                              numberOf(firstMemberOf(row, {"duration", "latency", "elapsed"})).value_or(0);
    return entry;
}

} // namespace

std::vector<LogEntry> logEntriesIn(const Json& value) {
    std::vector<LogEntry> entries;
    std::ranges::transform(arrayAt(member(value, "log"), "entries"), std::back_inserter(entries), entryOfHar);
    // LiteLLM's route for spend logs gives a page of rows.
    for (const Json& row : arrayAt(value, "data"))
        if (const std::optional<LogEntry> entry = row.contains("call_type") ? entryOfRow(row) : std::nullopt)
            entries.push_back(*entry);
    if (const std::optional<LogEntry> entry = entries.empty() ? entryOfRow(value) : std::nullopt)
        entries.push_back(*entry);
    return entries;
}

} // namespace neartie
