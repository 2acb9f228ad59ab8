#include "model/parts.h"

#include "base/json.h"
#include "base/patterns.h"
#include "base/text.h"
#include "model/command_line.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace neartie {
namespace {

constexpr std::array TablesOfSettings{"options", "sampling_params", "parameters"};

/// A server rejects the second without the first.
constexpr std::array<std::pair<std::string_view, const char*>, 3> DependentFields{
    {{"stream", "stream_options"}, {"tools", "tool_choice"}, {"tools", "parallel_tool_calls"}}};

/// Logprobs are among those that stay, because they are how a difference is seen.
bool isRemovableField(std::string_view name) {
    static const Pattern stays(
        "messages|prompt|inputs?|input_ids|text|text_input|content|query|queries|documents|texts|state|questions|model|"
        "temperature|(sampling_)?seed|max_(completion_|output_|new_)?tokens|n_predict|num_predict|"
        "(top_)?logprobs|n_probs|return_logprob|top_logprobs_num");
    return !stays.matches(name) &&
           std::ranges::count(DependentFields, name, [](const auto& each) { return each.second; }) == 0;
}

void addFieldsOf(const Prompt& prompt, std::optional<int> request, Parts& parts) {
    const Json fields = parseJsonOrNull(prompt.isSentAsItIs() ? prompt.body : prompt.extra);
    for (auto field = fields.begin(); fields.is_object() && field != fields.end(); ++field) {
        if (std::ranges::count(TablesOfSettings, field.key()) > 0 && field->is_object()) {
            for (const auto& setting : field->items())
                if (isRemovableField(setting.key()))
                    parts.insert({Part::Kind::Field, request, field.key() + "." + setting.key()});
        } else if (isRemovableField(field.key()) && !(field.key() == "stream" && *field == false)) {
            parts.insert({Part::Kind::Field, request, field.key()});
        }
    }
}

} // namespace

Parts partsOf(const Study& study, PromptId prompt) {
    Parts parts;
    addFieldsOf(study.prompts[prompt], std::nullopt, parts);
    for (const Companion& each : study.prompts[prompt].company.value_or(std::vector<Companion>())) {
        parts.insert({Part::Kind::Request, each.number});
        if (each.prompt)
            addFieldsOf(study.prompts[*each.prompt], each.number, parts);
    }
    return parts;
}

Parts partsOf(const Arm& arm) {
    static const Pattern stays(
        "(?i)-m|-hf|-hfr|-hff|-mu|-a|--(model|model-path|model-id|model-url|hf-repo|hf-file|alias|served-model-name|config|offline)|"
        "(.*[-_])?(port|host|hostname|listen|key|token)|[a-z_]*(home|path|models?)");
    const auto isPlaceholder = [](const std::string& value) {
        return contains(value, "{port}") || contains(value, "{fresh}");
    };
    Parts parts;
    // Further words after a flag's value belong to a program that the command runs, and would go with the flag.
    for (const auto& [name, values] : flagsOf(arm.command))
        if (name.size() > 1 && name != "--" && values.size() <= 1 && !stays.matches(name) &&
            std::ranges::none_of(values, isPlaceholder))
            parts.insert({.name = name});
    for (const auto& [name, value] : arm.env)
        if (!stays.matches(name) && !isPlaceholder(value) && name != arm.apiKeyEnv && name != "CUDA_VISIBLE_DEVICES")
            parts.insert({.name = name});
    return parts;
}

Prompt withoutField(Prompt prompt, const std::string& name) {
    std::string& text = prompt.isSentAsItIs() ? prompt.body : prompt.extra;
    Json fields = parseJson(text);
    if (const std::size_t dot = name.find('.');
        !fields.contains(name) && member(fields, name.substr(0, dot)).is_object())
        fields[name.substr(0, dot)].erase(name.substr(dot + 1));
    fields.erase(name);
    for (const auto& [field, dependent] : DependentFields)
        if (field == name)
            fields.erase(dependent);
    text = fields.empty() ? "" : dumpJson(fields);
    return prompt;
}

std::vector<std::string> speculationFlagsOf(const Arm& arm) {
    static const Pattern turnsOn(
        "--spec-(default|type|draft-model|draft-hf)|-md|-hfd|--model-draft|--speculative[-_](config|algorithm|model)|"
        "LLAMA_ARG_(SPEC_TYPE|MODEL_DRAFT)");
    std::vector<std::string> names;
    for (const auto& [name, values] : flagsOf(arm.command))
        if (turnsOn.matches(name) && values != std::vector<std::string>{"none"})
            names.push_back(name);
    for (const auto& [name, value] : arm.env)
        if (turnsOn.matches(name) && value != "none")
            names.push_back(name);
    return names;
}

} // namespace neartie
