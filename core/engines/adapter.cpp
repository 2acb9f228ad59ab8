#include "engines/adapter.h"

#include "base/text.h"
#include "engines/gateways.h"
#include "engines/pasted_request.h"
#include "model/request_body.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <utility>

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
    const Json extra = extraOf(request);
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

std::vector<std::string> overriddenFieldsOf(const Prompt& prompt) {
    const Json fields = prompt.extra.empty() ? Json::object() : parseJson(prompt.extra);
    std::vector<std::string> names;
    for (const char* name : {"model", "max_tokens", "max_completion_tokens", "n_predict", "temperature", "seed", "n",
                             "stream", "stream_options", "logprobs", "top_logprobs"})
        if (fields.contains(name))
            names.emplace_back(name);
    return names;
}

Json extraOf(const Request& request) {
    Json extra = request.prompt.extra.empty() ? Json::object() : parseJson(request.prompt.extra);
    for (const std::string& name : overriddenFieldsOf(request.prompt))
        extra.erase(name);
    if (!request.settings.extra.empty())
        extra.update(parseJson(request.settings.extra), true);
    return extra;
}

Prompt vectorRequest(const std::string& route, const std::string& text, const Json& fields, const char* keyOfInputs) {
    Json body = Json::object();
    if (contains(route, "rerank") || route.ends_with("/score")) {
        body[route.ends_with("/score") ? "queries" : "query"] = text;
        body[keyOfInputs != nullptr ? keyOfInputs : "documents"] = {
            "It depends on who is asking, and why.", "Nobody knows for certain, though many have offered an answer.",
            "The short answer is in the first chapter, and the long one takes the rest of the book.",
            "See the appendix."};
    } else {
        body[keyOfInputs != nullptr ? keyOfInputs : route.ends_with("/api/embeddings") ? "prompt" : "input"] = text;
    }
    for (const auto& [name, value] : fields.items())
        if (!value.is_string() || !textOf(value).empty())
            body[name] = value;
    return promptAsItIs(dumpJson(body), route);
}

std::string Adapter::chooseModel(const std::vector<std::string>& listed, const std::vector<std::string>& loaded) {
    constexpr std::size_t MostModelsNamed = 12;
    if (!m_connection.model.empty() || listed.empty())
        return m_connection.model;
    std::vector<std::string> launched;
    std::ranges::copy_if(listed, std::back_inserter(launched), [&](const std::string& name) {
        return std::ranges::any_of(m_connection.command,
                                   [&](const std::string& word) { return word == name || word.ends_with("=" + name); });
    });
    for (const std::vector<std::string>* candidates : {&listed, &std::as_const(launched), &loaded})
        if (candidates->size() == 1)
            return candidates->front();
    m_doubtAboutModel = fmt::format(
        "The server offers {}, and Neartie will not guess which one you mean: {}{}. Name it with --model, or with `model` in the arm.",
        counted(listed.size(), "model"), join(std::span(listed).first(std::min(listed.size(), MostModelsNamed)), ", "),
        listed.size() > MostModelsNamed ? " and more" : "");
    return {};
}

Capabilities Adapter::capabilities() const {
    Capabilities can = offered();
    can.coldRead = can.coldRead && !m_rejected.contains("cache_salt") && !m_rejected.contains("cache_prompt");
    return can;
}

Json Adapter::pastedBody(const Request& request) const {
    Json body = parseJson(request.prompt.body);
    if (!m_connection.model.empty() && !request.keepsItsModel)
        body["model"] = m_connection.model;
    if (request.prompt.answers().isGenerated)
        applyOverrides(body, request.prompt.route, request.overrides);
    if (request.coldEvenAsItIs && capabilities().coldRead)
        askForColdRead(body);
    // The study's `extra` is for Neartie's own requests beside a workload, and only the arm's changes the workload
    // itself.
    const Json given =
        request.prompt.turns.empty() ? extraOf(request) : extraOf({.settings = {.extra = request.overrides.extra}});
    Json extra = Json::object();
    for (const auto& [name, value] : given.items())
        if (member(body, name) != value)
            extra[name] = value;
    body.merge_patch(placeExtra(std::move(extra), body));
    return body;
}

WireRequest Adapter::build(const Request& request) {
    const bool pasted = request.prompt.isSentAsItIs() && !request.prompt.answers().hasOptions &&
                        request.forced.empty() &&
                        (request.copies == 1 || choicesPerPrompt(parseJson(request.prompt.body)) > 1);
    Json body = pasted ? pastedBody(request) : Json::object();
    std::string route = request.prompt.route;
    if (!pasted) {
        Request accepted = request;
        if (request.background && m_rejectsBackgroundSeed)
            accepted.settings.seed.reset();
        route = compose(accepted, body);
        if (request.cold && offered().coldRead)
            askForColdRead(body);
        for (const std::string& field : m_rejected) {
            if (field == "max_tokens")
                body["max_completion_tokens"] = request.settings.maxTokens;
            body.erase(field);
        }
        body.merge_patch(placeExtra(extraOf(request), body));
    }
    if (m_behindLiteLlm)
        body["cache"] = {{"no-cache", true}, {"no-store", true}};
    // A paste that nothing changed keeps its very bytes.
    return {std::move(route), pasted && body == parseJson(request.prompt.body) ? request.prompt.body : dumpJson(body)};
}

void Adapter::noteGateway(const HttpReply& reply) {
    m_behindLiteLlm = m_behindLiteLlm || cameThroughLiteLlm(reply);
}

std::string Adapter::dropRejectedSeed(const std::string& error) {
    if (!contains(lowercase(error), "seed") || std::exchange(m_rejectsBackgroundSeed, true))
        return {};
    return fmt::format("The server rejected the field seed, so no neighbour had one ({}).", shortened(error, 160));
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
        if (field == "logprobs")
            m_rejected.insert("include");
        if (field == "stream")
            m_rejected.insert("stream_options");
        return fmt::format("The server rejected the field {}, so it was left out ({}).", field, shortened(error, 160));
    }
    return {};
}

} // namespace neartie
