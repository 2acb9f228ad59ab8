#include "import/workload_study.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "import/pasted_headers.h"
#include "masking/marks.h"
#include "model/prompt_json.h"
#include "model/request_body.h"
#include "model/workload.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

std::string fieldsOf(const Json& body, std::initializer_list<const char*> keys,
                     std::initializer_list<const char*> options = {}) {
    Json kept = Json::object();
    for (const auto& [table, names] : {std::pair(&body, keys), std::pair(&member(body, "options"), options)})
        for (const char* name : names)
            if (!member(*table, name).is_null())
                kept[name] = member(*table, name);
    return kept.empty() ? "" : dumpJson(kept);
}

/// Neartie's own form of a request keeps what makes the prompt and its length, and what chooses who computes it. The
/// settings that choose among tokens are left neutral.
void addNeutralForm(Study& study) {
    const Prompt& asItIs = study.prompts.front();
    const Json body = parseJson(asItIs.body);
    study.request.maxTokens = limitOfAnswer(body).value_or(study.request.maxTokens);
    study.request.chat =
        !asItIs.messages.empty() || (asItIs.route.ends_with("/api/generate") && member(body, "raw") != true);
    // Ollama reloads the model whenever one of these options changes.
    study.request.extra = fieldsOf(body, {"provider", "lora", "lora_path", "keep_alive"},
                                   {"num_ctx", "num_batch", "num_gpu", "main_gpu", "num_thread", "use_mmap"});
    // Token ids have no text that could be asked in another form.
    const bool hasIds = parseJsonOrNull(asItIs.text).is_array() && asItIs.messages.empty();
    Prompt neutral = hasIds ? defaultPrompts().front() : Prompt{asItIs.text, asItIs.messages};
    // The Responses and Messages APIs lay these out in ways of their own.
    if (!asItIs.route.ends_with("/responses") && !asItIs.route.ends_with("/messages"))
        neutral.extra = fieldsOf(body, {"tools", "tool_choice", "response_format", "chat_template_kwargs",
                                        "reasoning_effort", "stop", "think"});
    study.prompts.insert(study.prompts.begin(), std::move(neutral));
}

/// Empty for a URL that is only a route.
std::string rootOf(const HttpExchange& exchange) {
    return exchange.server.url.starts_with('/') ? "" : Endpoint::parse(exchange.server.url).root;
}

std::string_view queryOf(const HttpExchange& exchange) {
    const std::string_view url = exchange.server.url;
    return url.substr(std::min(url.find('?'), url.size()));
}

/// The whole route of a call below this root, with its query. Empty if it goes elsewhere.
std::string routeBelow(const std::string& root, const std::string& url) {
    const std::string whole = url.starts_with('/') ? root + url : contains(url, "://") ? url : "http://" + url;
    return whole.starts_with(root + "/") ? whole.substr(root.size()) : "";
}

class WorkloadBuilder {
public:
    explicit WorkloadBuilder(const HttpExchange& first) : m_first(first), m_root(rootOf(first)) {
        study.prompts.clear();
    }

    Study study = checkStudy({});
    std::set<std::string> unequalHeaders;
    bool callOverlaps = false;

    /// What the user is to call the one that was last added. Requests to a model and other entries are counted apart.
    const std::string& nameOfLast() const { return m_nameOfLast; }

    /// Throws Error, with the reason, if it cannot be sent.
    void add(const HttpExchange& exchange) {
        const bool asksModel = !exchange.routeOfModel().empty();
        // A request that is left out keeps its number, so that the numbers are those that `diff` gives the turns.
        const Turn turn{asksModel ? m_requests++ : 0, exchange.group, exchange.at};
        m_nameOfLast = asksModel ? fmt::format("Request {}", m_requests) : fmt::format("Other entry {}", ++m_others);
        if (m_lastGroup == exchange.group && (!asksModel || m_lastWasCall))
            callOverlaps = true;
        const int groupOfCall = exchange.group + (m_lastGroup == exchange.group && !m_lastWasCall ? 1 : 0);
        m_lastGroup = exchange.group;
        m_lastWasCall = !asksModel;
        if (!exchange.flaw.empty())
            throw Error(exchange.flaw);
        if (exchange.method != "POST" && exchange.method != "GET")
            throw Error("Neartie sends only GET and POST");
        if (asksModel)
            addRequest(exchange, turn);
        else
            addCall(exchange, groupOfCall);
    }

private:
    void addRequest(const HttpExchange& exchange, const Turn& turn) {
        if (rootOf(exchange) != m_root)
            throw Error("it goes to another server than the first. Investigate that one on its own");
        if (queryOf(exchange) != queryOf(m_first))
            throw Error("its URL has another query than the first's. Investigate it on its own");
        const std::string route = exchange.routeOfModel();
        const auto known = m_places.find({route, exchange.body.value_or("")});
        if (known != m_places.end()) {
            study.prompts[known->second].turns.push_back(turn);
        } else {
            if (!parseJsonOrNull(exchange.body.value_or("")).is_object())
                throw Error("its body is not a JSON object");
            if (!study.prompts.empty() && kindOfRoute(route) != study.kind())
                throw Error("it asks for another kind of answer than the first. Investigate that kind on its own");
            Prompt prompt = promptAsItIs(exchange.body.value(), route);
            prompt.turns = {turn};
            m_places[{route, prompt.body}] = study.prompts.size();
            study.prompts.push_back(std::move(prompt));
        }
        const Arm& own = exchange.server;
        const Arm& first = m_first.server;
        for (const auto& [one, other] : {std::pair(&own, &first), std::pair(&first, &own)})
            for (const auto& [name, value] : one->headers)
                if (!describesClient(name) && (!other->headers.contains(name) || other->headers.at(name) != value))
                    unequalHeaders.insert(name);
        if (own.pastedKey != first.pastedKey || own.apiKeyEnv != first.apiKeyEnv)
            unequalHeaders.insert("the key");
    }

    void addCall(const HttpExchange& exchange, int group) {
        const std::string route = routeBelow(m_root, exchange.server.url);
        if (route.empty())
            throw Error("it goes to another server than the first request");
        if (contains(route, MaskMark))
            throw Error("its address was masked when it was recorded");
        if (looksLikeGeneration(parseJsonOrNull(exchange.body.value_or(""))))
            throw Error("Neartie does not know its route, so it could not compare the answers");
        study.workload.calls.push_back(
            {group, route, exchange.method == "POST" ? std::optional(exchange.body.value_or("")) : std::nullopt});
    }

    const HttpExchange& m_first;
    std::string m_root;
    int m_requests = 0;
    int m_others = 0;
    std::string m_nameOfLast;
    std::optional<int> m_lastGroup;
    bool m_lastWasCall = false;
    std::map<std::pair<std::string, std::string>, std::size_t> m_places; ///< Of the prompts, by route and body.
};

/// One sentence for all that were left out for one reason.
std::string sentenceOnLeftOut(const std::vector<std::string>& names, std::string_view reason) {
    if (reason.ends_with('.'))
        reason.remove_suffix(1);
    return fmt::format(
        "{} was left out{}: {}.", names.front(),
        names.size() == 1 ? "" : fmt::format(", and {} more for the same reason", grouped(names.size() - 1)), reason);
}

} // namespace

PastedStudy studyOfExchanges(const std::vector<HttpExchange>& exchanges, std::vector<std::string> leftOut) {
    const auto asksModel = [](const HttpExchange& each) { return !each.routeOfModel().empty(); };
    const auto first = std::ranges::find_if(exchanges, asksModel);
    if (first == exchanges.end())
        throw Error(
            "No request goes to a route that Neartie knows. It should end as /v1/chat/completions, /v1/responses, /v1/messages or /v1/embeddings does.");
    WorkloadBuilder builder(*first);
    std::map<std::string, std::vector<std::string>> refused;
    for (const HttpExchange& exchange : exchanges) {
        try {
            builder.add(exchange);
        } catch (const Error& reason) {
            refused[reason.what()].push_back(builder.nameOfLast());
        }
    }
    for (const auto& [reason, names] : refused)
        leftOut.push_back(sentenceOnLeftOut(names, reason));
    Study study = std::move(builder.study);
    if (study.prompts.empty())
        throw Error("No request can be sent. " + join(leftOut, " "));
    if (!builder.unequalHeaders.empty())
        leftOut.push_back(
            fmt::format("The requests differ in their headers ({}), and all were sent with the first one's.",
                        listed(std::vector(builder.unequalHeaders.begin(), builder.unequalHeaders.end()))));

    Arm arm = first->server;
    arm.name = study.arms.front().name;
    arm.model = textOf(member(parseJson(study.prompts.front().body), "model"));
    if (arm.url.starts_with('/') && !queryOf(*first).empty())
        leftOut.emplace_back(
            "The query of the requests' route was left out. Give each line of the log its whole `url`.");
    if (arm.url.starts_with('/') || contains(arm.url, MaskMark))
        arm.url.clear();
    study.arms = {arm};
    if (study.answers().isGenerated)
        addNeutralForm(study);

    Workload withCalls{std::exchange(study.workload.calls, {}), leftOut};
    if (builder.callOverlaps && !withCalls.calls.empty())
        withCalls.leftOut.emplace_back(
            "A call overlapped other requests. Neartie sends calls only between requests, so that overlap was not tried.");
    std::set<std::string> calls;
    for (const Call& call : withCalls.calls)
        calls.insert(nameOf(call));
    if (!calls.empty())
        leftOut.push_back(
            fmt::format("{} {} not sent, because Neartie did not start this server. To allow it, add --allow-calls.",
                        listed(std::vector(calls.begin(), calls.end())), calls.size() == 1 ? "was" : "were"));
    study.workload.leftOut = leftOut;
    return {std::move(study), "", withCalls};
}

std::string PastedStudy::caveat() const {
    return std::string(trim(join(study.workload.leftOut, " ") + " " + note));
}

} // namespace neartie
