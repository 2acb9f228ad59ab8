// Servers with POST /v1/systemone, such as decisio.
#include "engines/adapter.h"
#include "engines/engine.h"

#include "base/text.h"

#include <nlohmann/json.hpp>

#include <charconv>

namespace neartie {
namespace {

class DecisionAdapter : public Adapter {
public:
    DecisionAdapter(Connection connection, const Json& health) : Adapter(std::move(connection)) {
        // Its replies name a base model whatever is loaded, so the name comes from here.
        const Json& profile = member(health, "profile");
        for (const auto& [name, value] : {std::pair{"Engine version", &member(health, "engine")},
                                          {"Model", &member(health, "model")},
                                          {"Prompt format", &member(profile, "prompt")},
                                          {"Layout", &member(member(member(health, "systemone"), "layout"), "value")}})
            if (!value->is_null())
                m_facts.push_back({name, value->is_string() ? textOf(*value) : dumpJson(*value)});
    }

    Capabilities offered() const override { return {.decisions = true}; }
    Facts facts() const override { return m_facts; }

    void readHeaders(const HttpReply& reply, ServerCounts& counts) const override {
        const std::string header = reply.header("x-decisio-prompt");
        for (const std::string_view part : split(header, ';')) {
            const std::string_view field = trim(part);
            std::int64_t cached = 0;
            if (field.starts_with("cached=") &&
                std::from_chars(field.data() + 7, field.data() + field.size(), cached).ec == std::errc())
                counts.reusedTokens = cached;
        }
    }

protected:
    std::string compose(const Request& request, Json& body) override {
        if (!request.prompt.answers().hasOptions)
            throw Error(
                "This server answers with decisions, not text. Give the study a `decision_file` in place of prompts.");
        body = parseJson(request.prompt.body);
        if (!connection().model.empty())
            body["model"] = connection().model;
        return request.prompt.route;
    }

private:
    Facts m_facts;
};

} // namespace

Engine decisionEngine() {
    return {
        .name = "decision",
        .connect = [](const Connection& connection, bool insist) -> std::unique_ptr<Adapter> {
            // /health is asked only of a server that lists its models in this way, because SGLang's generates.
            const Json models = connection.get(connection.apiPath + "/models");
            if (!insist && (!models.contains("models") || models.contains("data")))
                return nullptr;
            const Json health = connection.get("/health");
            return insist || health.contains("profile") ? std::make_unique<DecisionAdapter>(connection, health)
                                                        : nullptr;
        },
        .remedies = {{probe::Neighbours, {"--multi-question sequential"}},
                     {probe::Neighbours, {"--layout plain"}},
                     {probe::Width, {"--concurrency serial"}},
                     {probe::Cache, {"--batch-invariant on"}},
                     {probe::Restart, {"--batch-invariant on"}},
                     {probe::Restart, {"--emulate-precision-casts on"}},
                     {probe::Repeat, {"--batch-invariant on"}}},
        .launchTemplate = {"python -m decisio.serve.vllm_engine --base gemma-4-12b --host 127.0.0.1 --port {port}"}};
}

} // namespace neartie
