// Ollama, by its own routes only: a request to an OpenAI route reloads the model with default options.
#include "base/patterns.h"
#include "engines/adapter.h"
#include "engines/engine.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace neartie {
namespace {

/// From 0.30 on, Ollama runs llama-server inside, and passes its own environment on to it.
bool runsLlamaServer(const ServerSetup& setup) {
    static const Pattern older(R"(0\.[12]?\d\..*)");
    return !older.matches(setup.version);
}

/// It has no cold read: only unloading the model empties the cache, and that is a restart.
class OllamaAdapter : public Adapter {
public:
    OllamaAdapter(const Connection& server, const Json& version) : Adapter(server) {
        const Json installed = arrayAt(server.get("/api/tags"), "models");
        const auto namesIn = [](const Json& models) {
            std::vector<std::string> names;
            for (const Json& each : models)
                names.push_back(textOf(member(each, "name")));
            return names;
        };
        m_model = chooseModel(namesIn(installed), namesIn(arrayAt(server.get("/api/ps"), "models")));
        addFact(m_facts, "Engine version", version);
        addFact(m_facts, "Model", m_model);
        for (const Json& each : installed) {
            if (member(each, "name") != m_model && member(each, "name") != m_model + ":latest")
                continue;
            addFact(m_facts, "Model digest", member(each, "digest"));
            addFact(m_facts, "Quantisation", member(member(each, "details"), "quantization_level"));
        }
    }

    Facts facts() const override { return m_facts; }

    std::optional<Prompt> requestForVectors(const std::string& text) const override {
        const Json can = arrayAt(connection().post("/api/show", {{"model", m_model}}), "capabilities");
        const bool onlyEmbeds = std::ranges::count(can, "embedding") > 0 && std::ranges::count(can, "completion") == 0;
        if (!onlyEmbeds && !traitsOf(kindOfRoute(connection().routeOfUrl)).hasInputs)
            return std::nullopt;
        // Otherwise it would cut a long input without a word.
        return vectorRequest("/api/embed", text, {{"model", m_model}, {"truncate", false}});
    }

protected:
    std::string compose(const Request& request, Json& body) override {
        const RequestSettings& settings = request.settings;
        body["model"] = m_model;
        if (isChat(request))
            body["messages"] = messagesOf(request.prompt);
        else
            body.update({{"prompt", request.prompt.text}, {"raw", true}});
        body["stream"] = settings.stream;
        if (settings.topLogprobs > 0)
            body.update({{"logprobs", true}, {"top_logprobs", settings.topLogprobs}});
        Json options{{"temperature", settings.temperature}, {"num_predict", settings.maxTokens}};
        if (settings.seed)
            options["seed"] = *settings.seed;
        if (request.samplers != Samplers::ServerDefaults)
            options.update({{"repeat_penalty", request.repetitionPenalty()},
                            {"frequency_penalty", request.additivePenalty()},
                            {"presence_penalty", request.additivePenalty()}});
        body["options"] = std::move(options);
        return isChat(request) ? "/api/chat" : "/api/generate";
    }

    Json placeExtra(Json extra, const Json& /*body*/) const override {
        return nestedUnder("options", std::move(extra),
                           {"top_k", "top_p", "min_p", "typical_p", "stop", "repeat_penalty", "repeat_last_n",
                            "frequency_penalty", "presence_penalty", "num_ctx", "num_batch", "num_gpu", "main_gpu",
                            "num_thread", "use_mmap", "num_keep", "draft_num_predict"});
    }

private:
    std::string m_model;
    Facts m_facts;
};

} // namespace

Engine ollamaEngine() {
    return {.name = "ollama",
            .connect = [](const Connection& connection, bool insist) -> std::unique_ptr<Adapter> {
                const Json version = member(connection.get("/api/version"), "version");
                const bool recognised = version.is_string() && connection.get("/api/tags").contains("models");
                return recognised || insist ? std::make_unique<OllamaAdapter>(connection, version) : nullptr;
            },
            .remedies = remediesForGgml("request.num_batch={rows}",
                                        {{probe::Width, {"OLLAMA_FLASH_ATTENTION=0"}},
                                         {probe::Width, {"LLAMA_ARG_REPACK=0"}, runsLlamaServer},
                                         {probe::Width, {"OLLAMA_NUM_PARALLEL=1"}},
                                         {probe::Neighbours, {"OLLAMA_NUM_PARALLEL=1"}},
                                         {probe::History, {"LLAMA_ARG_CACHE_RAM=0"}, runsLlamaServer},
                                         // Unless it is given, it is chosen from the free memory at each load.
                                         {probe::Restart, {"request.num_batch=512"}, runsLlamaServer},
                                         {probe::Restart, {"LLAMA_ARG_FIT=off"}, runsLlamaServer}}),
            .unbatchingSwitch = "request.num_batch=1",
            .launchTemplate = {"ollama serve", {{"OLLAMA_HOST", "127.0.0.1:{port}"}}},
            .tracer = Tracer::Ggml,
            .logLines = {R"(\(version \d[\w.-]*\))", R"(library=\w+ compute=[\w."]*)",
                         R"(load_backend: loaded \w+ backend)", R"(architecture=\w+ file_type=\w+)",
                         R"(offloaded \d+/\d+ layers to GPU)",
                         R"(Parallel:\d+ BatchSize:\d+ FlashAttention:\w+ KvSize:\d+)",
                         R"(the invariant kernels for AVX[\w-]+ are in use)"}};
}

} // namespace neartie
