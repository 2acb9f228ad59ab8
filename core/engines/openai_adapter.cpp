#include "engines/openai_adapter.h"

#include "base/random.h"
#include "base/text.h"
#include "engines/engine.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie {

OpenAiAdapter::OpenAiAdapter(Connection connection) : OpenAiAdapter(std::move(connection), Dialect()) {}

OpenAiAdapter::OpenAiAdapter(Connection connection, Dialect dialect)
    : Adapter(std::move(connection)), m_dialect(std::move(dialect)) {
    const Json models = this->connection().get(this->connection().apiPath + "/models");
    std::vector<std::string> listed;
    std::vector<std::string> loaded;
    std::set<std::string> roots;
    for (const Json& each : models.is_array() ? models : arrayAt(models, "data")) {
        const std::string name = textOf(member(each, "id"));
        const std::string root = textOf(member(each, "root"));
        // An adapter names its base model as its parent, and the aliases of one model share a root.
        if (const std::string parent = textOf(member(each, "parent")); !parent.empty()) {
            m_bases[name] = parent;
        } else if ((root.empty() || roots.insert(root).second) &&
                   member(member(member(each, "meta"), "llamaswap"), "type") != "alias") {
            listed.push_back(name);
            if (member(member(each, "status"), "value") == "loaded")
                loaded.push_back(name);
        }
    }
    m_model = m_dialect.defaultModel.empty() ? chooseModel(listed, loaded) : chooseModel({m_dialect.defaultModel}, {});
    for (const auto& [name, base] : m_bases)
        if (m_otherModel.empty() && (base == m_model) != (name == m_model))
            m_otherModel = name == m_model ? base : name;
    if (!m_dialect.batchesSeededRequests)
        sendNoBackgroundSeeds();
}

Facts OpenAiAdapter::facts() const {
    return m_model.empty() ? Facts() : Facts{{"Model", m_model}};
}

std::optional<Prompt> OpenAiAdapter::requestForVectors(const std::string& text) const {
    if (!traitsOf(kindOfRoute(connection().routeOfUrl)).hasInputs)
        return std::nullopt;
    return vectorRequest(connection().routeOfUrl, text, {{"model", m_model}});
}

std::string OpenAiAdapter::compose(const Request& request, Json& body) {
    const RequestSettings& settings = request.settings;
    const bool chat = isChat(request);
    if (!m_model.empty())
        body["model"] = modelFor(request);
    if (chat)
        body["messages"] = messagesOf(request.prompt);
    else
        body["prompt"] = request.prompt.text;
    body["max_tokens"] = settings.maxTokens;
    body["temperature"] = settings.temperature;
    if (settings.seed)
        body["seed"] = *settings.seed;
    if (request.samplers != Samplers::ServerDefaults)
        body.update(
            {{"frequency_penalty", request.additivePenalty()}, {"presence_penalty", request.additivePenalty()}});
    if (request.samplers != Samplers::ServerDefaults && m_dialect.penalisesRepetition)
        body["repetition_penalty"] = request.repetitionPenalty();
    if (settings.topLogprobs > 0 && !m_dialect.givesTopLogprobs)
        body["logprobs"] = true;
    else if (settings.topLogprobs > 0 && chat && !m_dialect.countsLogprobs)
        body.update({{"logprobs", true}, {"top_logprobs", settings.topLogprobs}});
    else if (settings.topLogprobs > 0)
        body["logprobs"] = settings.topLogprobs;
    const bool stream = settings.stream && (m_dialect.streamsLogprobs || settings.topLogprobs == 0);
    body["stream"] = stream;
    if (stream)
        body["stream_options"] = {{"include_usage", true}};
    return connection().apiPath + (chat ? "/chat/completions" : "/completions");
}

std::vector<int> OpenAiAdapter::tokenizePrompt(const Request& request) {
    Json body = extraOf(request);
    body["model"] = m_model;
    if (isChat(request))
        body["messages"] = messagesOf(request.prompt);
    else
        body["prompt"] = request.prompt.text;
    // Only a success is kept, so that one lost reply does not change the route for the rest of a start.
    std::vector<int>& ids = m_tokenized[dumpJson(body)];
    if (ids.empty())
        ids = idsIn(connection().post("/tokenize", body));
    return ids;
}

std::string ownerIn(const Json& models) {
    return lowercase(textOf(member(element(arrayAt(models, "data"), 0), "owned_by")));
}

bool mayAccept(const std::string& schema, std::string_view field) {
    return !contains(schema, "\"max_tokens\"") || contains(schema, fmt::format("\"{}\"", field));
}

Engine mlxEngine() {
    return {.name = "mlx",
            .connect = [](const Connection& connection, bool insist) -> std::unique_ptr<Adapter> {
                // It gives no name, but no other server has all of these traits.
                const HttpReply models = connection.send(connection.apiPath + "/models", std::nullopt);
                const bool recognised = models.ok() && models.header("server").starts_with("BaseHTTP/") &&
                                        ownerIn(parseJsonOrNull(models.body)).empty() &&
                                        connection.send("/props", std::nullopt).body == "Not Found";
                // It lists every model that was ever downloaded. With top_logprobs, its entries are not those of the
                // chosen tokens.
                const OpenAiAdapter::Dialect dialect{.defaultModel = "default_model",
                                                     .streamsLogprobs = false,
                                                     .givesTopLogprobs = false,
                                                     .batchesSeededRequests = false};
                return recognised || insist ? std::make_unique<OpenAiAdapter>(connection, dialect) : nullptr;
            },
            .launchTemplate = {"mlx_lm.server --model MODEL --host 127.0.0.1 --port {port}"}};
}

Engine togetherEngine() {
    return {.name = "together", .connect = [](const Connection& connection, bool insist) -> std::unique_ptr<Adapter> {
                const bool recognised =
                    connection.root.ends_with(".together.ai") || connection.root.ends_with(".together.xyz");
                return recognised || insist
                           ? std::make_unique<OpenAiAdapter>(connection, OpenAiAdapter::Dialect{.countsLogprobs = true})
                           : nullptr;
            }};
}

Engine openAiEngine() {
    return {.name = "openai",
            .connect = [](const Connection& connection, bool) -> std::unique_ptr<Adapter> {
                return std::make_unique<OpenAiAdapter>(connection);
            },
            // These have some routes of llama-server or Ollama too, but not their meaning.
            .owners = {"koboldcpp", "tabbyapi", "llama-swap"}};
}

} // namespace neartie
