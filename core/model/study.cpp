#include "model/study.h"

#include "base/json.h"
#include "base/resources.h"
#include "base/text.h"
#include "model/command_line.h"
#include "model/prompt_json.h"
#include "model/request_body.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace neartie {

AnswerKind kindOfRoute(std::string_view route) {
    constexpr std::array ofVectors{"/embeddings", "/embedding", "/embed",  "/rerank",
                                   "/reranking",  "/score",     "/pooling"};
    return route.ends_with("/systemone")                                                           ? AnswerKind::Choices
           : std::ranges::any_of(ofVectors, [&](const char* end) { return route.ends_with(end); }) ? AnswerKind::Vectors
                                                                                                   : AnswerKind::Tokens;
}

RequestSettings RequestOverrides::appliedTo(RequestSettings settings) const {
    settings.maxTokens = maxTokens.value_or(settings.maxTokens);
    settings.topLogprobs = topLogprobs.value_or(settings.topLogprobs);
    settings.timeoutSeconds = timeoutSeconds.value_or(settings.timeoutSeconds);
    settings.stream = stream.value_or(settings.stream);
    settings.chat = chat.value_or(settings.chat);
    settings.temperature = temperature.value_or(settings.temperature);
    if (seed)
        settings.seed = seed;
    if (!extra.empty()) {
        Json merged = settings.extra.empty() ? Json::object() : parseJsonOrNull(settings.extra);
        merged.merge_patch(parseJsonOrNull(extra));
        settings.extra = dumpJson(merged);
    }
    return settings;
}

std::vector<std::string> Arm::typedCommand() const {
    std::vector<std::string> words = command;
    if (invariant)
        words.insert(words.begin(), {"neartie", "invariant", "--"});
    return words;
}

std::string Arm::place() const {
    const std::string first = ssh.empty() ? "" : "ssh " + joinCommand(ssh);
    if (!slurm)
        return first;
    return first + (ssh.empty() ? "srun" : ", then srun") + (slurm->empty() ? "" : " " + joinCommand(*slurm));
}

int Study::widestRoundOf(const Arm& arm) const {
    return std::max(widthsFor(arm).empty() ? 1 : std::ranges::max(widthsFor(arm)),
                    investigation ? investigation->width : 1);
}

std::vector<PromptId> Study::givenPrompts() const {
    std::vector<PromptId> ids;
    while (ids.size() < prompts.size() && !prompts[ids.size()].wasAdded())
        ids.push_back(idAt<PromptId>(ids.size()));
    return ids;
}

int Study::maxTokensOf(const Arm& arm, PromptId prompt) const {
    const Prompt& asked = prompts.at(prompt);
    if (asked.length || arm.request.maxTokens)
        return asked.length ? asked.length->maxTokens : *arm.request.maxTokens;
    return asked.turns.empty() ? request.maxTokens
                               : limitOfAnswer(parseJsonOrNull(asked.body)).value_or(request.maxTokens);
}

std::vector<Prompt> defaultPrompts() {
    std::vector<Prompt> prompts;
    for (const std::string_view line : split(trim(resource("prompts/default.jsonl")), '\n'))
        prompts.push_back(promptFromJson(parseJson(line)));
    return prompts;
}

Prompt defaultDecision() {
    return decisionPrompt(parseJson(resource("prompts/decision.json")));
}

bool Study::samples(const Arm& arm, PromptId prompt) const {
    const Prompt& asked = prompts.at(prompt);
    if (!asked.isSentAsItIs() || !asked.answers().isGenerated || arm.request.temperature)
        return requestFor(arm).temperature > 0;
    const Json body = fieldsInEffect(asked);
    const auto temperatureIn = [](const Json& table) { return numberOf(member(table, "temperature")); };
    return temperatureIn(body) != 0.0 && temperatureIn(member(body, "options")) != 0.0 &&
           temperatureIn(member(body, "sampling_params")) != 0.0 && temperatureIn(member(body, "parameters")) != 0.0;
}

bool Study::samplesWithoutSeed(const Arm& arm, PromptId prompt) const {
    if (!prompts.at(prompt).isSentAsItIs() || arm.request.seed || !samples(arm, prompt))
        return false;
    const Json body = fieldsInEffect(prompts[prompt]);
    // To llama.cpp and Ollama, -1 asks for a random seed.
    const auto seeds = [](const Json& table) {
        return integerOf(member(table, "seed")) >= 0 || integerOf(member(table, "sampling_seed")) >= 0;
    };
    return !seeds(body) && !seeds(member(body, "options")) && !seeds(member(body, "sampling_params")) &&
           !seeds(member(body, "parameters"));
}

Study checkStudy(const std::string& url) {
    return {.name = "check",
            .starts = 1,
            .rounds = 4,
            .widths = {1, 2, 4},
            .prompts = {defaultPrompts().front()},
            .request = {.maxTokens = 40, .timeoutSeconds = 120},
            .arms = {{.name = "server", .url = url}}};
}

} // namespace neartie
