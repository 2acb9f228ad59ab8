#include "engines/engine.h"
#include "engines/openai_adapter.h"

#include "base/text.h"
#include "model/request_body.h"
#include "replies/shape.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie {
namespace {

/// It cannot pin: the prompts of one request reach the scheduler one by one.
class VllmAdapter : public OpenAiAdapter {
public:
    explicit VllmAdapter(const Connection& server) : OpenAiAdapter(server), m_facts(OpenAiAdapter::facts()) {
        addFact(m_facts, "Engine version", member(server.get("/version"), "version"));
        const std::string schema = server.text("/openapi.json");
        // A model that embeds has the routes for ranking too.
        for (const char* route : {"/v1/completions", "/v1/embeddings", "/v1/rerank"})
            if (m_mainRoute.empty() && contains(schema, fmt::format("\"{}\"", route)))
                m_mainRoute = route;
        m_can = OpenAiAdapter::offered();
        m_can.coldRead = mayAccept(schema, "cache_salt");
        m_can.forcing = m_can.forcesByPrefill =
            mayAccept(schema, "return_token_ids") && !VllmAdapter::tokenize("a").empty();
        // Only the command shows that it is on.
        m_forcesWhileDecoding =
            contains(schema, TokensRoute) && std::ranges::count(server.command, "--enable-trace-replay") > 0;
    }

    Capabilities offered() const override { return m_can; }
    Facts facts() const override { return m_facts; }

    std::optional<Prompt> requestForVectors(const std::string& text) const override {
        const std::string& route =
            traitsOf(kindOfRoute(connection().routeOfUrl)).hasInputs ? connection().routeOfUrl : m_mainRoute;
        if (!traitsOf(kindOfRoute(route)).hasInputs)
            return std::nullopt;
        return vectorRequest(route, text, {{"model", model()}, {"use_activation", false}});
    }

    Witness idle() const override {
        Witness idle = Witness::Unknown;
        const std::string metrics = connection().text("/metrics");
        for (const std::string_view line : split(metrics, '\n')) {
            if (!line.starts_with("vllm:num_requests_running{") && !line.starts_with("vllm:num_requests_waiting{"))
                continue;
            if (numberOf(parseJsonOrNull(line.substr(line.rfind(' ') + 1))) != 0.0)
                return Witness::Refuted;
            idle = Witness::Shown;
        }
        return idle;
    }

    std::vector<int> tokenize(const std::string& text) override {
        return idsIn(
            connection().post("/tokenize", {{"model", model()}, {"prompt", text}, {"add_special_tokens", false}}));
    }

    std::vector<int> promptTokens(const Request& request) override { return tokenizePrompt(request); }

protected:
    std::string compose(const Request& request, Json& body) override {
        if (!request.forced.empty() && m_forcesWhileDecoding && !request.forcedAsPrompt)
            return composeForcedDecoding(request, body);
        std::string route = request.forced.empty() ? composeAnswer(request, body) : composeScoring(request, body);
        if (!request.byClientsRoute)
            body["return_token_ids"] = true;
        return route;
    }

    void askForColdRead(Json& body) const override { body["cache_salt"] = freshSalt(); }

private:
    std::string composeAnswer(const Request& request, Json& body) {
        std::string route = OpenAiAdapter::compose(request, body);
        // A completion's top-k is a map, in which two tokens of one text would overwrite each other. Chat has a list,
        // so its alternatives can keep their text.
        if (!isChat(request) && request.settings.topLogprobs > 0)
            body["return_tokens_as_token_ids"] = true;
        if (request.samplers != Samplers::ServerDefaults)
            body["repetition_penalty"] = request.repetitionPenalty();
        if (request.ignoreEnd)
            body["ignore_eos"] = true;
        return route;
    }

    std::string composeScoring(const Request& request, Json& body) {
        std::vector<int> ids = promptTokens(request);
        // Without the prompt's ids this is refused, which is better than scoring the tokens out of their context.
        if (!ids.empty())
            ids.insert(ids.end(), request.forced.begin(), request.forced.end());
        body = {{"model", model()},
                {"prompt", ids},
                {"max_tokens", 1},
                {"temperature", 0},
                {"prompt_logprobs", request.settings.topLogprobs},
                {"request_id", fmt::format("{}{}-{}", ForcedIdPrefix, request.forced.size(), freshSalt())}};
        return connection().apiPath + "/completions";
    }

    std::string composeForcedDecoding(const Request& request, Json& body) {
        body = {{"model", model()},
                {"token_ids", promptTokens(request)},
                {"sampling_params",
                 {{"max_tokens", request.forced.size()},
                  {"temperature", 0},
                  {"logprobs", request.settings.topLogprobs},
                  {"trace_decode_token_ids", request.forced}}}};
        return TokensRoute;
    }

    static constexpr const char* TokensRoute = "/inference/v1/generate";

    bool m_forcesWhileDecoding = false;
    Facts m_facts;
    std::string m_mainRoute;
    Capabilities m_can;
};

} // namespace

Engine vllmEngine() {
    return {.name = "vllm",
            .connect = [](const Connection& connection, bool insist) -> std::unique_ptr<Adapter> {
                const bool recognised = ownerIn(connection.get(connection.apiPath + "/models")) == "vllm";
                return recognised || insist ? std::make_unique<VllmAdapter>(connection) : nullptr;
            },
            .known = {{probe::Width, probe::Neighbours, probe::Cache},
                      "https://docs.vllm.ai/en/latest/usage/reproducibility/"},
            .remedies = {{probe::Width, {"VLLM_BATCH_INVARIANT=1"}},
                         {probe::Width, {"--max-num-seqs 1"}},
                         {probe::Neighbours, {"VLLM_BATCH_INVARIANT=1"}},
                         {probe::Neighbours, {"--max-num-seqs 1"}},
                         {probe::Cache, {"--no-enable-prefix-caching"}},
                         {probe::Repeat, {"--enforce-eager"}},
                         {probe::Repeat, {"--no-async-scheduling"}},
                         {probe::Repeat, {"--disable-custom-all-reduce"}},
                         {probe::Restart, {"--enforce-eager"}},
                         {probe::Restart, {"--no-enable-flashinfer-autotune"}},
                         {probe::Restart, {"-cc.inductor_compile_config.deterministic=true"}}},
            .fieldsToContinue = R"({"continue_final_message": true, "add_generation_prompt": false})",
            .launchTemplate = {"vllm serve MODEL --host 127.0.0.1 --port {port} --generation-config vllm "
                               "--enable-prompt-tokens-details"},
            .tracer = Tracer::PyTorch,
            .logLines = {R"(vLLM API server version \d[\w.+]*)", R"(Initializing a V\d LLM engine \(v\d[\w.+]*\))",
                         R"(Resolved architecture: \w+)", R"(Using \w+ (?:attention )?backend)",
                         R"(Starting to load model [\w./-]+)", R"(GPU KV cache size: [\d,]+ tokens)"}};
}

} // namespace neartie
