#include "store/study_json.h"

#include "model/command_line.h"
#include "model/prompt_json.h"
#include "model/variations.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

template <typename T>
void put(Json& table, const char* key, const T& value) {
    if constexpr (requires { value.has_value(); }) {
        if (value)
            table[key] = *value;
    } else if constexpr (requires { value.empty(); }) {
        if (!value.empty())
            table[key] = value;
    } else {
        table[key] = value;
    }
}

Json promptsToJson(const std::vector<Prompt>& prompts) {
    Json list = Json::array();
    for (const Prompt& prompt : prompts)
        list.push_back(promptToJson(prompt));
    return list;
}

template <typename Settings>
Json requestToJson(const Settings& request) {
    Json table = Json::object();
    put(table, "max_tokens", request.maxTokens);
    put(table, "top_logprobs", request.topLogprobs);
    put(table, "timeout", request.timeoutSeconds);
    put(table, "stream", request.stream);
    put(table, "chat", request.chat);
    put(table, "temperature", request.temperature);
    put(table, "seed", request.seed);
    if (!request.extra.empty())
        table["extra"] = parseJsonOrNull(request.extra);
    return table;
}

Json armToJson(const Arm& arm) {
    Json table{{"name", arm.name}};
    put(table, "command", joinCommand(arm.command));
    put(table, "url", arm.url);
    put(table, "engine", arm.engine);
    put(table, "model", arm.model);
    put(table, "api_key_env", arm.apiKeyEnv);
    put(table, "headers", arm.headers);
    put(table, "env", arm.env);
    put(table, "cwd", arm.cwd);
    put(table, "fresh", arm.fresh);
    for (const auto& [name, edit] : arm.edits)
        table["edit"][name] = parseJsonOrNull(edit);
    put(table, "stop", joinCommand(arm.stop));
    put(table, "ssh", joinCommand(arm.ssh));
    if (arm.slurm)
        table["slurm"] = joinCommand(*arm.slurm);
    if (arm.readyTimeoutSeconds != Arm().readyTimeoutSeconds)
        table["ready_timeout"] = arm.readyTimeoutSeconds;
    if (arm.stopTimeoutSeconds != Arm().stopTimeoutSeconds)
        table["stop_timeout"] = arm.stopTimeoutSeconds;
    put(table, "request", requestToJson(arm.request));
    put(table, "widths", arm.widths);
    put(table, "sweep_value", arm.sweepValue);
    if (!arm.compare)
        table["compare"] = false;
    if (arm.invariant)
        table["invariant"] = true;
    return table;
}

} // namespace

Json studyToJson(const Study& whole) {
    const Study study = givenPartOf(whole);
    Json table{{"name", study.name}};
    put(table, "probes", study.probes);
    table["starts"] = study.starts;
    if (study.nodes > 1)
        table["nodes"] = study.nodes;
    table["rounds"] = study.rounds;
    table["widths"] = study.widths;
    table["prompts"] = promptsToJson(study.prompts);
    for (const Call& call : study.workload.calls)
        put(table["workload"]["calls"].emplace_back(Json{{"group", call.group}, {"route", call.route}}), "body",
            call.body);
    if (!study.workload.leftOut.empty())
        table["workload"]["left_out"] = study.workload.leftOut;
    put(table, "warmup", promptsToJson(study.warmup));
    if (study.sweep)
        for (const std::string& value : study.sweep->values)
            table[study.sweep->expanded ? "swept" : "sweep"][study.sweep->name].push_back(
                dumpJson(integerOf(parseJsonOrNull(value)).value_or(0)) == value ? parseJson(value) : Json(value));
    if (study.load) {
        table["load"] = {{"answers", study.load->answers}, {"concurrency", study.load->concurrency}};
        put(table["load"], "prompts", promptsToJson(study.load->prompts));
    }
    if (study.cache != CacheSettings())
        table["cache"] = {{"prefix_tokens", study.cache.prefixTokens}, {"suffix_tokens", study.cache.suffixTokens}};
    if (!study.history.between.empty())
        table["history"]["between"] = promptsToJson(study.history.between);
    if (study.quality != QualitySettings()) {
        table["quality"] = {{"top_logprobs", study.quality.topLogprobs}};
        put(table["quality"], "score", study.quality.score);
        put(table["quality"], "max_kl", study.quality.maxKl);
    }
    if (!study.forcedText.empty())
        table["forced"]["text"] = study.forcedText;
    table["request"] = requestToJson(study.request);
    for (const Arm& arm : study.arms)
        table["arm"].push_back(armToJson(arm));
    return table;
}

} // namespace neartie
