#include "engines/openai_adapter.h"

#include "base/random.h"
#include "base/text.h"
#include "engines/engine.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie {

OpenAiAdapter::OpenAiAdapter(Connection connection) : Adapter(std::move(connection)) {
    const Json models = arrayAt(this->connection().get(this->connection().apiPath + "/models"), "data");
    m_model = this->connection().model;
    if (m_model.empty()) {
        m_model = textOf(member(element(models, 0), "id"));
        m_modelsListed = models.size();
    }
    // An adapter names its base model as its parent. Asking for any other listed model could make the server load it.
    for (const Json& each : models) {
        const std::string name = textOf(member(each, "id"));
        const std::string parent = textOf(member(each, "parent"));
        if (m_otherModel.empty() && !parent.empty() && (parent == m_model) != (name == m_model))
            m_otherModel = name == m_model ? parent : name;
    }
}

Facts OpenAiAdapter::facts() const {
    if (m_modelsListed > 1)
        return {{"Model", fmt::format("{} (the first of {}; set `model` for another)", m_model, m_modelsListed)}};
    return m_model.empty() ? Facts() : Facts{{"Model", m_model}};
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
    if (settings.topLogprobs > 0 && chat) {
        body["logprobs"] = true;
        body["top_logprobs"] = settings.topLogprobs;
    } else if (settings.topLogprobs > 0) {
        body["logprobs"] = settings.topLogprobs;
    }
    body["stream"] = settings.stream;
    if (settings.stream)
        body["stream_options"] = {{"include_usage", true}};
    return connection().apiPath + (chat ? "/chat/completions" : "/completions");
}

std::vector<int> OpenAiAdapter::tokenizePrompt(const Request& request) {
    Json body = extraOf(request.settings);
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

std::string freshSalt() {
    return fmt::format("{:x}-{:x}", freshSeed(), freshSeed());
}

Engine openAiEngine() {
    return {.name = "openai", .connect = [](const Connection& connection, bool) -> std::unique_ptr<Adapter> {
                return std::make_unique<OpenAiAdapter>(connection);
            }};
}

} // namespace neartie
