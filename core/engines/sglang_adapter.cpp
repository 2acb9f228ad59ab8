// SGLang. Its /health generates a token, so nothing here asks for it.
#include "engines/engine.h"
#include "engines/openai_adapter.h"
#include "model/request_body.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

/// Older releases have only the name with get_.
Json sglangInfo(const Connection& server, const std::string& name) {
    Json info = server.get("/" + name);
    return info.is_object() ? info : server.get("/get_" + name);
}

class SglangAdapter : public OpenAiAdapter {
public:
    SglangAdapter(const Connection& server, const Json& modelInfo) : OpenAiAdapter(server) {
        // It lists every argument, the API key among them, so only these are kept.
        const Json info = sglangInfo(server, "server_info");
        addFact(m_facts, "Engine version", member(info, "version"));
        addFact(m_facts, "Model", member(modelInfo, "model_path"));
        addFact(m_facts, "Attention backend", member(info, "attention_backend"));
        addFact(m_facts, "Deterministic inference", member(info, "enable_deterministic_inference"));
        m_streamsIncrements = member(info, "incremental_streaming_output") == true;
        const std::string schema = server.text("/openapi.json");
        m_can = OpenAiAdapter::offered();
        m_can.coldRead = mayAccept(schema, "cache_salt") || mayAccept(schema, "extra_key");
        m_can.pinning = m_can.forcing = m_can.forcesByPrefill = !tokenizePrompt({.prompt = {.text = "a"}}).empty();
    }

    Capabilities offered() const override { return m_can; }
    Facts facts() const override { return m_facts; }

    Witness idle() const override {
        // Older releases have only the second route, with other names for its counts.
        const Json loads = connection().get("/v1/loads");
        const Json ranks = loads.contains("loads") ? member(loads, "loads") : connection().get("/get_load");
        if (!element(ranks, 0).contains("num_running_reqs") && !element(ranks, 0).contains("num_reqs"))
            return Witness::Unknown;
        for (const Json& rank : ranks)
            for (const char* count : {"num_running_reqs", "num_reqs", "num_waiting_reqs", "num_unreceived_reqs"})
                if (integerOf(member(rank, count)).value_or(0) != 0)
                    return Witness::Refuted;
        return Witness::Shown;
    }

    std::vector<int> tokenize(const std::string& text) override {
        return idsIn(
            connection().post("/tokenize", {{"model", model()}, {"prompt", text}, {"add_special_tokens", false}}));
    }

    std::vector<int> promptTokens(const Request& request) override {
        return needsChatRoute(request) || request.byClientsRoute || request.otherLora ? std::vector<int>()
                                                                                      : tokenizePrompt(request);
    }

protected:
    std::string compose(const Request& request, Json& body) override {
        std::vector<int> ids = promptTokens(request);
        const bool native = !ids.empty() || (!isChat(request) && !request.otherLora);
        std::string route = native ? "/generate" : OpenAiAdapter::compose(request, body);
        if (native)
            composeNative(request, std::move(ids), body);
        // By its bare name, an adapter is not chosen, and the base model answers.
        const std::string& name = modelFor(request);
        if (const std::size_t colon = name.find(':'); !baseOf(name).empty() || colon != std::string::npos)
            body["lora_path"] = baseOf(name).empty() ? name.substr(colon + 1) : name;
        Json& sampling = native ? body["sampling_params"] : body;
        if (request.samplers != Samplers::ServerDefaults)
            sampling.update({{"frequency_penalty", request.additivePenalty()},
                             {"presence_penalty", request.additivePenalty()},
                             {"repetition_penalty", request.repetitionPenalty()}});
        if (request.ignoreEnd)
            sampling["ignore_eos"] = true;
        return route;
    }

    /// The field was renamed, and each release ignores the name that it does not know.
    void askForColdRead(Json& body) const override {
        const std::string salt = freshSalt();
        body.update({{"cache_salt", salt}, {"extra_key", salt}});
    }

    Json placeExtra(Json extra, const Json& body) const override {
        if (!body.contains("sampling_params"))
            return extra;
        return nestedUnder("sampling_params", std::move(extra),
                           {"top_k",
                            "top_p",
                            "min_p",
                            "stop",
                            "stop_token_ids",
                            "ignore_eos",
                            "logit_bias",
                            "regex",
                            "repetition_penalty",
                            "frequency_penalty",
                            "presence_penalty",
                            "skip_special_tokens",
                            "json_schema",
                            "ebnf",
                            "structural_tag",
                            "stop_regex",
                            "min_new_tokens",
                            "no_stop_trim",
                            "custom_params",
                            "beam_width",
                            "stream_interval",
                            "watermark",
                            "spaces_between_special_tokens",
                            "sampling_seed"});
    }

private:
    void composeNative(const Request& request, std::vector<int> ids, Json& body) const {
        const RequestSettings& settings = request.settings;
        const bool scoring = !request.forced.empty() && !ids.empty();
        if (scoring) {
            body["logprob_start_len"] = ids.size() - 1;
            ids.insert(ids.end(), request.forced.begin(), request.forced.end());
        }
        if (ids.empty())
            body["text"] = request.prompt.text;
        else
            body["input_ids"] = request.copies > 1 ? Json(std::vector(request.copies, ids)) : Json(ids);
        body["sampling_params"] = {{"temperature", settings.temperature},
                                   {"max_new_tokens", scoring ? 0 : settings.maxTokens}};
        if (settings.seed)
            body["sampling_params"]["sampling_seed"] = *settings.seed;
        if (settings.topLogprobs > 0)
            body.update({{"return_logprob", true},
                         {"top_logprobs_num", settings.topLogprobs},
                         {"return_text_in_logprobs", true}});
        // A stream that repeats the answer so far grows with the square of its length.
        constexpr double MostStreamedEntries = 250'000;
        const double entries = 0.5 * settings.maxTokens * settings.maxTokens * (settings.topLogprobs + 1.0);
        body["stream"] = settings.stream && !scoring && (m_streamsIncrements || entries <= MostStreamedEntries);
    }

    Facts m_facts;
    Capabilities m_can;
    bool m_streamsIncrements = false;
};

} // namespace

Engine sglangEngine() {
    return {.name = "sglang",
            .connect = [](const Connection& connection, bool insist) -> std::unique_ptr<Adapter> {
                const Json modelInfo = sglangInfo(connection, "model_info");
                const bool recognised = modelInfo.contains("model_path");
                return recognised || insist ? std::make_unique<SglangAdapter>(connection, modelInfo) : nullptr;
            },
            .known = {{probe::Width, probe::Neighbours, probe::Cache},
                      "https://docs.sglang.io/advanced_features/deterministic_inference.html"},
            .remedies = {{probe::Width, {"--enable-deterministic-inference"}},
                         {probe::Width, {"--max-running-requests 1"}},
                         {probe::Neighbours, {"--enable-deterministic-inference"}},
                         {probe::Neighbours, {"--max-running-requests 1"}},
                         {probe::Cache, {"--disable-radix-cache"}},
                         {probe::Repeat, {"--disable-overlap-schedule"}},
                         {probe::Restart, {"--random-seed 1"}},
                         {probe::Restart, {"--disable-flashinfer-autotune"}}},
            .fieldsToContinue = R"({"continue_final_message": true})",
            .launchTemplate = {"python3 -m sglang.launch_server --model-path MODEL --host 127.0.0.1 --port {port}"},
            .readyLine = "ready to roll",
            .logLines = {R"(attention_backend='\w+')", R"(Load weight end\. [\w .,=]*?type=\w+, dtype=[\w.]+)",
                         R"(max_total_num_tokens=\d+, chunked_prefill_size=-?\d+)"}};
}

} // namespace neartie
