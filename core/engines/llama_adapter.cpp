#include "engines/llama_adapter.h"

#include "base/text.h"
#include "engines/engine.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace neartie {
namespace {

/// Token rules date from December 2025. Packagers' builds are numbered 0 or 1, which tells nothing.
bool predatesTokenRules(const std::string& build) {
    int number = 0;
    if (build.starts_with('b'))
        std::from_chars(build.data() + 1, build.data() + build.size(), number);
    return number > 1000 && number < 7300;
}

/// The settings that can change a token even at temperature 0, each with the value that turns it off.
constexpr std::array<std::pair<const char*, int>, 8> NeutralSamplers{{{"frequency_penalty", 0},
                                                                      {"presence_penalty", 0},
                                                                      {"repeat_penalty", 1},
                                                                      {"dry_multiplier", 0},
                                                                      {"xtc_probability", 0},
                                                                      {"typical_p", 1},
                                                                      {"mirostat", 0},
                                                                      {"dynatemp_range", 0}}};

std::string activeSamplersIn(const Json& defaults) {
    std::vector<std::string> active;
    for (const auto& [name, off] : NeutralSamplers)
        if (const double value = numberOf(member(defaults, name)).value_or(off); value != off)
            active.push_back(fmt::format("{} = {}", name, static_cast<float>(value)));
    return join(active, ", ");
}

/// ROCm's backend is built from CUDA's, and reads the same variables.
bool usesCuda(const ServerSetup& setup) {
    return setup.uses("CUDA") || setup.uses("ROCm");
}

bool usesVulkan(const ServerSetup& setup) {
    return setup.uses("Vulkan");
}

/// A router passes a request on only if it names the model: a GET in its query, and a POST in its body.
Connection throughRouter(Connection router, const std::string& model) {
    router.model = model;
    router.send = [send = router.send, model](const std::string& route, std::optional<std::string> body) {
        if (!body)
            return send(route.ends_with("/models") ? route : route + "?model=" + escapedForUrl(model), body);
        Json named = parseJson(*body);
        named["model"] = model;
        return send(route, dumpJson(named));
    };
    return router;
}

std::unique_ptr<Adapter> connectToLlama(const Connection& connection, bool insist) {
    const Json props = connection.get("/props");
    if (member(props, "role") == "router") {
        auto plain = std::make_unique<OpenAiAdapter>(connection);
        if (!plain->doubtAboutModel().empty())
            return plain;
        const Connection routed = throughRouter(connection, valueOf(plain->facts(), "Model"));
        return std::make_unique<LlamaAdapter>(routed, routed.get("/props"));
    }
    // Other servers imitate /props, but give their own name as their models' owner.
    const std::string owner = ownerIn(connection.get(connection.apiPath + "/models"));
    const bool recognised = (props.contains("default_generation_settings") || props.contains("total_slots")) &&
                            (owner.empty() || owner == "llamacpp");
    return recognised || insist ? std::make_unique<LlamaAdapter>(connection, props) : nullptr;
}

} // namespace

LlamaAdapter::LlamaAdapter(Connection connection, const Json& props, Route route)
    : OpenAiAdapter(std::move(connection)), m_route(route) {
    addFact(m_facts, "Engine version", member(props, "build_info"));
    addFact(m_facts, "Model", member(props, "model_path"));
    addFact(m_facts, SlotsFact, member(props, "total_slots"));
    addFact(m_facts, ContextFact, member(member(props, "default_generation_settings"), "n_ctx"));
    if (std::string active = activeSamplersIn(member(member(props, "default_generation_settings"), "params"));
        !active.empty())
        m_facts.push_back({DefaultSamplersFact, std::move(active)});
    // The first adapter is turned off if it is on, and on if it is off.
    if (const Json first = element(this->connection().get("/lora-adapters"), 0); member(first, "id").is_number())
        m_otherLoras =
            dumpJson(Json::array({{{"id", first["id"]}, {"scale", numberOf(member(first, "scale")) == 0.0 ? 1 : 0}}}));
    m_can.otherLora = !m_otherLoras.empty();
    // Without /apply-template there is only the chat route, which takes one prompt.
    m_can.pinning = render({.prompt = {.text = "a"}}).has_value();
    m_can.forcing = m_can.pinning && !predatesTokenRules(textOf(member(props, "build_info")));
}

Facts LlamaAdapter::facts() const {
    return m_facts;
}

Witness LlamaAdapter::idle() const {
    return idleBySlots(connection());
}

std::optional<Prompt> LlamaAdapter::requestForVectors(const std::string& text) const {
    // A server that embeds may generate too, and a URL that ends in a route says which of the two is meant.
    if (!connection().routeOfUrl.empty() && !traitsOf(kindOfRoute(connection().routeOfUrl)).hasInputs)
        return std::nullopt;
    // A route that the server was not started for answers 501. Any other complains of the empty request.
    const auto serves = [&](const char* route) {
        const HttpReply reply = connection().send(route, "{}");
        return (reply.status == 400 || reply.status == 500) &&
               (contains(reply.body, "must be provided") || contains(reply.body, "ooling type"));
    };
    if (serves("/v1/rerank"))
        return vectorRequest("/v1/rerank", text, {{"model", connection().model}});
    // Normalising would spread a change in one component over all of them.
    if (serves("/embedding"))
        return vectorRequest("/embedding", text, {{"model", connection().model}, {"embd_normalize", -1}});
    return std::nullopt;
}

Witness idleBySlots(const Connection& connection) {
    const Json slots = connection.get("/slots");
    if (!member(element(slots, 0), "is_processing").is_boolean())
        return Witness::Unknown;
    const bool busy =
        std::any_of(slots.begin(), slots.end(), [](const Json& slot) { return member(slot, "is_processing") == true; });
    return busy ? Witness::Refuted : Witness::Shown;
}

std::optional<std::string> LlamaAdapter::render(const Request& request) {
    if (!isChat(request))
        return request.prompt.text;
    if (needsChatRoute(request) || request.byClientsRoute)
        return std::nullopt;
    Json body = extraOf(request);
    body["messages"] = messagesOf(request.prompt);
    if (!connection().model.empty())
        body["model"] = connection().model;
    const auto [known, added] = m_rendered.try_emplace(dumpJson(body));
    if (added)
        if (const Json reply = connection().post("/apply-template", body); member(reply, "prompt").is_string())
            known->second = textOf(member(reply, "prompt"));
    return known->second;
}

std::vector<int> LlamaAdapter::tokenize(const std::string& text) {
    return idsIn(connection().post("/tokenize", {{"content", text}, {"add_special", false}}));
}

std::vector<int> LlamaAdapter::promptTokens(const Request& request) {
    const std::optional<std::string> prompt = render(request);
    return prompt ? idsIn(connection().post("/tokenize", {{"content", *prompt}, {"add_special", true}}))
                  : std::vector<int>();
}

std::string LlamaAdapter::compose(const Request& request, Json& body) {
    const RequestSettings& settings = request.settings;
    std::string route = "/completion";
    const std::optional<std::string> prompt = render(request);
    const Json prompts = !prompt              ? Json()
                         : request.copies > 1 ? Json(std::vector(request.copies, *prompt))
                                              : Json(*prompt);
    if (prompt && m_route == Route::OpenAi) {
        Request raw{.prompt = {.text = *prompt}, .settings = settings, .samplers = request.samplers};
        raw.settings.chat = false;
        route = OpenAiAdapter::compose(raw, body);
        body["prompt"] = prompts;
    } else if (prompt) {
        body = {{"prompt", prompts},
                {"n_predict", settings.maxTokens},
                {"temperature", settings.temperature},
                {"n_probs", settings.topLogprobs},
                {"return_tokens", true},
                {"stream", settings.stream}};
        if (settings.seed)
            body["seed"] = *settings.seed;
        if (!connection().model.empty())
            body["model"] = connection().model;
    } else {
        Request ofOwnModel = request;
        ofOwnModel.otherLora = false;
        // With tools, it gives logprobs only in a reply that is not streamed.
        ofOwnModel.settings.stream =
            settings.stream && (settings.topLogprobs == 0 || !extraOf(request).contains("tools"));
        route = OpenAiAdapter::compose(ofOwnModel, body);
    }

    if (!request.continuation.empty()) {
        std::vector<int> ids = promptTokens(request);
        ids.insert(ids.end(), request.continuation.begin(), request.continuation.end());
        body["prompt"] = ids;
    }
    if (request.samplers != Samplers::ServerDefaults) {
        for (const auto& [name, off] : NeutralSamplers)
            body[name] = off;
        body.update({{"frequency_penalty", request.additivePenalty()},
                     {"presence_penalty", request.additivePenalty()},
                     {"repeat_penalty", request.repetitionPenalty()}});
    }
    if (request.otherLora && m_can.otherLora)
        body["lora"] = parseJson(m_otherLoras);
    if (request.ignoreEnd)
        body["ignore_eos"] = true;
    // Logprobs are raw, so a grammar that allows one token at each position scores that token.
    if (!request.forced.empty())
        body["grammar"] = fmt::format("root ::= <[{}]>", fmt::join(request.forced, "]> <["));
    return route;
}

Engine llamaEngine() {
    return {.name = "llama.cpp",
            .connect = connectToLlama,
            .known = {{probe::Width, probe::Neighbours, probe::Cache},
                      "https://github.com/ggml-org/llama.cpp/blob/master/tools/server/README.md"},
            // A cache that slots share is summed in the order of its cells, so `-np` gives each its own.
            .remedies =
                remediesForGgml("-np {slots} -ub {rows}",
                                {{probe::Width, {"GGML_CUDA_DISABLE_FUSION=1"}, usesCuda},
                                 {probe::Width, {"GGML_VK_DISABLE_FUSION=1"}, usesVulkan},
                                 {probe::Width,
                                  {"--no-op-offload"},
                                  [](const ServerSetup& setup) { return usesCuda(setup) || usesVulkan(setup); }},
                                 {probe::Width, {"-np {width}", "-nocb"}},
                                 {probe::Width, {"--no-repack"}},
                                 {probe::Width, {"-fa off"}},
                                 {probe::Width, {"-np 1"}},
                                 {probe::Width, {"-ub 1"}},
                                 {probe::Neighbours, {"-np 1"}},
                                 {probe::Cache, {"--no-cache-prompt"}},
                                 {probe::Speculation, {"--spec-type none"}},
                                 {probe::History, {"--cache-ram 0"}},
                                 {probe::Sampler, {"--xtc-probability 0"}},
                                 {probe::Sampler, {"--dynatemp-range 0"}},
                                 {probe::Repeat, {"-t 1"}},
                                 {probe::Restart, {"--fit off"}}}),
            .unbatchingSwitch = "-ub 1",
            .launchTemplate = {"llama-server -m model.gguf --host 127.0.0.1 --port {port} -c 4096"},
            .tracer = Tracer::Ggml,
            .logLines = {
                R"(build(?:_info)? ?: b?\d+[ -]\(?[0-9a-f]{7,}\)?)", R"(system_info: n_threads = \d+[\w ()/=:|,]*)",
                R"(- (?:BLAS|CPU|CUDA\d+|ROCm\d+|Vulkan\d+|SYCL\d+|Metal) *: [\w ()/.-]+\(\d+ MiB, \d+ MiB free\))",
                R"(Device \d+: [\w ()-]+, compute capability [\d.]+)", R"(load_backend: loaded \w+ backend)",
                R"(loading model '[^'\n]+\.gguf')",
                R"(print_info: (?:arch|file type|model type|model params) += [\w .()-]+)",
                R"(offloaded \d+/\d+ layers to GPU)",
                R"(llama_context: (?:n_seq_max|n_ctx|n_batch|n_ubatch|flash_attn|kv_unified) += \w+)",
                R"(using n_parallel = \d+ and kv_unified = \w+)", R"(the invariant kernels for AVX[\w-]+ are in use)"}};
}

} // namespace neartie
