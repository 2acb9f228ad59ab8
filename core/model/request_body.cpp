#include "model/request_body.h"

#include "base/patterns.h"
#include "base/random.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

const char* keyOfInputs(const Json& body) {
    for (const char* key : {"documents", "texts", "text_2", "input", "inputs", "content"})
        if (body.contains(key))
            return key;
    return "prompt";
}

} // namespace

Json fieldsInEffect(const Prompt& prompt) {
    Json body = parseJsonOrNull(prompt.body);
    for (const std::string& name : fieldsThatOllamaIgnores(prompt))
        body.erase(name);
    return body;
}

std::string freshSalt() {
    return fmt::format("{:012x}-{:012x}", freshSeed(), freshSeed());
}

bool isSaltOfNeartie(std::string_view salt) {
    static const Pattern own("[0-9a-f]{10,16}-[0-9a-f]{10,16}");
    return own.matches(salt);
}

std::optional<int> limitOfAnswer(const Json& body) {
    for (const Json* table :
         {&body, &member(body, "options"), &member(body, "sampling_params"), &member(body, "parameters")})
        for (const char* key :
             {"n_predict", "max_completion_tokens", "max_tokens", "max_output_tokens", "num_predict", "max_new_tokens"})
            if (const auto limit = integerOf(member(*table, key)); limit > 0 && limit <= 1'000'000)
                return static_cast<int>(*limit);
    return std::nullopt;
}

std::vector<std::string> fieldsThatOllamaIgnores(const Prompt& prompt) {
    const Json body = prompt.route.ends_with("/api/chat") || prompt.route.ends_with("/api/generate")
                          ? parseJsonOrNull(prompt.body)
                          : Json();
    std::vector<std::string> names;
    for (const char* name : {"temperature", "seed", "top_k", "top_p", "min_p", "num_predict", "max_tokens", "num_ctx",
                             "repeat_penalty", "stop"})
        if (body.contains(name) && !member(body, "options").contains(name))
            names.emplace_back(name);
    return names;
}

int choicesPerPrompt(const Json& body) {
    const auto most = std::max({integerOf(member(body, "n")), integerOf(member(body, "n_cmpl")),
                                integerOf(member(member(body, "sampling_params"), "n"))});
    return static_cast<int>(std::clamp<std::int64_t>(most.value_or(1), 1, 1024));
}

bool hasListOfPrompts(const Json& body) {
    const auto isList = [&](const char* key) {
        return arrayAt(body, key).size() > 1 && !member(body, key).front().is_number();
    };
    return isList("prompt") || isList("text") || isList("input_ids");
}

bool asksForSeveralAnswers(const Json& body) {
    return choicesPerPrompt(body) > 1 || hasListOfPrompts(body);
}

Json inputsOf(const Json& body) {
    const Json& given = member(body, keyOfInputs(body));
    const bool single = given.is_string() || given.is_object() || element(given, 0).is_number();
    return single ? Json::array({given}) : arrayAt(body, keyOfInputs(body));
}

bool takesSeveralInputs(const Prompt& prompt) {
    return std::string_view(keyOfInputs(parseJsonOrNull(prompt.body))) != "prompt";
}

Prompt withInputs(const Prompt& prompt, const Json& inputs) {
    Json body = parseJson(prompt.body);
    body[keyOfInputs(body)] = takesSeveralInputs(prompt) ? inputs : inputs.front();
    // With it, the reply would leave inputs out.
    body.erase("top_n");
    return {.text = prompt.text, .body = dumpJson(body), .route = prompt.route};
}

bool looksLikeGeneration(const Json& body) {
    // A login can have a `prompt` too.
    return member(body, "messages").is_array() || member(body, "contents").is_array() ||
           (body.contains("prompt") && body.contains("model"));
}

} // namespace neartie
