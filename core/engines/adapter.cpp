#include "engines/adapter.h"

#include "base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace neartie {
namespace {

// Without one of these a request is still the same question. The temperature, the seed and the limit on tokens are
// not among them. A name comes before any name that it contains.
constexpr std::array OptionalFields{"stream_options",   "return_tokens_as_token_ids",
                                    "return_token_ids", "frequency_penalty",
                                    "presence_penalty", "repetition_penalty",
                                    "repeat_penalty",   "cache_salt",
                                    "cache_prompt",     "top_logprobs",
                                    "logprobs",         "stream"};

Json jsonOf(const HttpReply& reply) {
    return reply.ok() ? parseJsonOrNull(reply.body) : Json();
}

} // namespace

Json Connection::get(const std::string& route) const {
    return jsonOf(send(route, std::nullopt));
}

Json Connection::post(const std::string& route, const Json& body) const {
    return jsonOf(send(route, dumpJson(body)));
}

std::string Connection::text(const std::string& route) const {
    HttpReply reply = send(route, std::nullopt);
    return reply.ok() ? std::move(reply.body) : std::string();
}

bool isChat(const Request& request) {
    return request.settings.chat || !request.prompt.messages.empty();
}

bool needsChatRoute(const Request& request) {
    const Json extra = extraOf(request.settings);
    const Json messages = messagesOf(request.prompt);
    const auto hasParts = [](const Json& message) { return member(message, "content").is_array(); };
    return isChat(request) && (extra.contains("tools") || extra.contains("response_format") ||
                               std::any_of(messages.begin(), messages.end(), hasParts));
}

Json nestedUnder(const char* name, Json extra, std::initializer_list<const char*> fields) {
    for (const char* field : fields) {
        if (!extra.contains(field) || (extra.contains(name) && !extra[name].is_object()))
            continue;
        Json value = extra[field];
        extra.erase(field);
        extra[name][field] = std::move(value);
    }
    return extra;
}

void addFact(Facts& facts, const char* name, const Json& value) {
    if (!value.is_null())
        facts.push_back({name, value.is_string() ? textOf(value) : dumpJson(value)});
}

Json Adapter::placeExtra(Json extra, const Json& /*body*/) const {
    return extra;
}

std::vector<int> idsIn(const Json& reply) {
    std::vector<int> ids;
    for (const Json& id : arrayAt(reply, "tokens"))
        ids.push_back(static_cast<int>(integerOf(id).value_or(NoId)));
    return ids;
}

Json extraOf(const RequestSettings& settings) {
    return settings.extra.empty() ? Json::object() : parseJson(settings.extra);
}

WireRequest Adapter::build(const Request& request) {
    if (!request.prompt.body.empty() && request.prompt.kind() != AnswerKind::Choices && request.copies == 1 &&
        request.forced.empty())
        return {request.prompt.route, request.prompt.body};
    Json body = Json::object();
    std::string route = compose(request, body);
    for (const std::string& field : m_rejected) {
        if (field == "max_tokens")
            body["max_completion_tokens"] = request.settings.maxTokens;
        body.erase(field);
    }
    body.merge_patch(placeExtra(extraOf(request.settings), body));
    return {std::move(route), dumpJson(body)};
}

std::string Adapter::dropRejectedField(const std::string& sentBody, const std::string& error) {
    const Json body = parseJsonOrNull(sentBody);
    const std::string message = lowercase(error);
    if (body.contains("max_tokens") && contains(message, "max_completion_tokens") && !contains(message, "context") &&
        m_rejected.insert("max_tokens").second)
        return "The server wants max_completion_tokens, so that was sent in place of max_tokens.";
    for (const std::string field : OptionalFields) {
        if (!body.contains(field) || !contains(message, field) || !m_rejected.insert(field).second)
            continue;
        if (field == "logprobs")
            m_rejected.insert("top_logprobs");
        if (field == "stream")
            m_rejected.insert("stream_options");
        return fmt::format("The server rejected the field {}, so it was left out ({}).", field, shortened(error, 160));
    }
    return {};
}

} // namespace neartie
