#include "engines/pasted_request.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

/// Where one family of routes has the settings, as JSON pointers.
struct FieldNames {
    std::string maxTokens, temperature, seed, topLogprobs;
    std::string logprobsSwitch; ///< Empty if `topLogprobs` turns them on by itself.
};

FieldNames fieldNamesOf(std::string_view route, const Json& body) {
    if (route.ends_with("/api/chat") || route.ends_with("/api/generate"))
        return {"/options/num_predict", "/options/temperature", "/options/seed", "/top_logprobs", "/logprobs"};
    if (body.contains("text_input"))
        return {"/max_tokens", "/temperature", "/seed", "/return_log_probs"};
    if (route.ends_with("/generate") && body.contains("inputs"))
        return {"/parameters/max_new_tokens", "/parameters/temperature", "/parameters/seed", "/parameters/top_n_tokens",
                "/parameters/details"};
    if (route.ends_with("/generate"))
        return {"/sampling_params/max_new_tokens", "/sampling_params/temperature", "/sampling_params/sampling_seed",
                "/top_logprobs_num", "/return_logprob"};
    if (route.ends_with("/completion"))
        return {"/n_predict", "/temperature", "/seed", "/n_probs"};
    if (route.ends_with("/responses"))
        return {"/max_output_tokens", "/temperature", "/seed", "/top_logprobs"};
    const char* limit = body.contains("max_completion_tokens") ? "/max_completion_tokens" : "/max_tokens";
    if (body.contains("messages"))
        return {limit, "/temperature", "/seed", "/top_logprobs", "/logprobs"};
    return {limit, "/temperature", "/seed", "/logprobs"};
}

/// A merge patch makes any object that is missing on the way, and a null removes the field.
void setField(Json& body, const std::string& pointer, const Json& value) {
    Json patch;
    patch[Json::json_pointer(pointer)] = value;
    body.merge_patch(patch);
}

} // namespace

void applyOverrides(Json& body, std::string_view route, const RequestOverrides& overrides) {
    const FieldNames names = fieldNamesOf(route.substr(0, route.find('?')), body);
    if (overrides.maxTokens)
        setField(body, names.maxTokens, *overrides.maxTokens);
    if (overrides.temperature)
        setField(body, names.temperature, *overrides.temperature);
    if (overrides.seed)
        setField(body, names.seed, *overrides.seed);
    if (overrides.stream)
        setField(body, "/stream", *overrides.stream);
    if (overrides.stream == false)
        body.erase("stream_options");
    if (const std::optional<int> top = overrides.topLogprobs) {
        setField(body, names.topLogprobs, *top > 0 ? Json(*top) : Json());
        if (!names.logprobsSwitch.empty())
            setField(body, names.logprobsSwitch, *top > 0 ? Json(true) : Json());
    }
}

} // namespace neartie
