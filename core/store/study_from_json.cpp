#include "store/study_json.h"

#include "base/text.h"
#include "model/command_line.h"
#include "model/prompt_json.h"
#include "store/fresh_edit.h"
#include "store/key_reader.h"
#include "store/prompt_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

std::vector<std::string> wordsOf(const Json& value) {
    if (value.is_string())
        return splitCommand(textOf(value));
    if (!value.is_array())
        throw Error("Write it as text in quotes, or as a list of words.");
    std::vector<std::string> words;
    for (const Json& word : value)
        words.push_back(word.is_string() ? textOf(word) : dumpJson(word));
    return words;
}

std::vector<Prompt> promptsOf(const Json& value) {
    if (!value.is_array())
        throw Error(R"(Write a list, such as ["Why is the sky blue?"].)");
    std::vector<Prompt> prompts;
    for (const Json& each : value)
        prompts.push_back(promptFromJson(each));
    return prompts;
}

Path fileOf(const Json& value, const std::optional<Path>& folder) {
    if (!folder || !value.is_string())
        throw Error("Write the name of a file, in quotes.");
    return *folder / textOf(value);
}

/// A list is written in the study, or in a file that the study names.
void readPrompts(KeyReader& keys, const char* listKey, const char* fileKey, const std::optional<Path>& folder,
                 std::vector<Prompt>& prompts, std::vector<std::string>& notes) {
    keys.with(listKey, [&](const Json& value) { prompts = promptsOf(value); });
    keys.with(fileKey, [&](const Json& value) {
        PromptSet set = loadPrompts(fileOf(value, folder));
        std::ranges::move(set.prompts, std::back_inserter(prompts));
        if (!set.note.empty())
            notes.push_back(set.note);
    });
}

Sweep sweepOf(const Json& table, bool expanded) {
    if (!table.is_object() || table.size() != 1 || !table.front().is_array() || table.front().empty())
        throw Error("Write one name with its values, such as { max_tokens = [16, 64] }.");
    return {table.begin().key(), wordsOf(table.front()), expanded};
}

void readProbeSettings(KeyReader& outer, const std::optional<Path>& folder, Study& study) {
    outer.within("load", [&](KeyReader& keys) {
        LoadSettings& load = study.load.emplace();
        keys.read("answers", load.answers);
        keys.read("concurrency", load.concurrency);
        readPrompts(keys, "prompts", "prompt_file", folder, load.prompts, study.notes);
    });
    outer.within("cache", [&](KeyReader& keys) {
        keys.read("prefix_tokens", study.cache.prefixTokens);
        keys.read("suffix_tokens", study.cache.suffixTokens);
    });
    outer.within("history", [&](KeyReader& keys) {
        readPrompts(keys, "between", "between_file", folder, study.history.between, study.notes);
    });
    outer.within("quality", [&](KeyReader& keys) {
        keys.read("top_logprobs", study.quality.topLogprobs);
        keys.read("score", study.quality.score);
        keys.read("max_kl", study.quality.maxKl);
    });
    outer.within("forced", [&](KeyReader& keys) {
        keys.read("text", study.forcedText);
        keys.with("text_file", [&](const Json& value) {
            study.forcedText = replaceAll(readTextFile(fileOf(value, folder), 16 * MiB), "\r\n", "\n");
            if (study.forcedText.empty())
                throw Error("The file is empty. Write the text to force in it.");
        });
    });
}

void readWorkload(KeyReader& keys, Workload& workload) {
    keys.read("left_out", workload.leftOut);
    keys.with("calls", [&](const Json& calls) {
        for (const Json& each : calls) {
            KeyReader own(each, keys.pathOf("calls"));
            Call& call = workload.calls.emplace_back();
            own.read("group", call.group);
            own.read("route", call.route);
            own.read("body", call.body);
            own.finish();
            if (!call.route.starts_with('/'))
                throw Error("The `route` of a call must start with a slash, as in /sleep.");
        }
    });
}

template <typename Settings>
void readRequest(KeyReader& outer, Settings& request) {
    outer.within("request", [&](KeyReader& keys) {
        keys.read("max_tokens", request.maxTokens);
        keys.read("top_logprobs", request.topLogprobs);
        keys.read("timeout", request.timeoutSeconds);
        keys.read("stream", request.stream);
        keys.read("chat", request.chat);
        keys.read("temperature", request.temperature);
        keys.read("seed", request.seed);
        keys.with("extra", [&](const Json& extra) {
            if (!extra.is_object())
                throw Error("Write a table, such as { top_k = 1 }.");
            request.extra = dumpJson(extra);
        });
    });
}

Arm armOf(const Json& table, std::size_t index) {
    KeyReader keys(table, fmt::format("arm.{}", index));
    Arm arm{.name = fmt::format("arm {}", index + 1)};
    keys.read("name", arm.name);
    keys.with("command", [&](const Json& value) { arm.command = wordsOf(value); });
    keys.read("url", arm.url);
    keys.read("engine", arm.engine);
    keys.read("model", arm.model);
    keys.read("api_key_env", arm.apiKeyEnv);
    keys.read("headers", arm.headers);
    keys.read("env", arm.env);
    keys.read("cwd", arm.cwd);
    keys.read("fresh", arm.fresh);
    keys.with("edit", [&](const Json& value) { arm.edits = editsFromJson(value, arm.fresh); });
    keys.with("stop", [&](const Json& value) { arm.stop = wordsOf(value); });
    keys.with("ssh", [&](const Json& value) { arm.ssh = wordsOf(value); });
    keys.with("slurm", [&](const Json& value) { arm.slurm = wordsOf(value); });
    keys.read("ready_timeout", arm.readyTimeoutSeconds);
    keys.read("stop_timeout", arm.stopTimeoutSeconds);
    readRequest(keys, arm.request);
    keys.read("widths", arm.widths);
    keys.read("compare", arm.compare);
    keys.read("invariant", arm.invariant);
    keys.read("sweep_value", arm.sweepValue);
    keys.finish();
    return arm;
}

} // namespace

Study studyFromJson(const Json& table, const std::optional<Path>& folder) {
    KeyReader keys(table, "");
    Study study{.folder = folder.value_or(Path())};
    keys.read("name", study.name);
    keys.read("probes", study.probes);
    if (table.contains("probes") && study.probes.empty())
        throw KeyError("probes", "`probes` is empty. Name at least one, or remove the key to get the default ones.");
    keys.read("starts", study.starts);
    keys.read("nodes", study.nodes);
    keys.read("rounds", study.rounds);
    keys.read("widths", study.widths);
    readPrompts(keys, "prompts", "prompt_file", folder, study.prompts, study.notes);
    keys.with("decision_file", [&](const Json& value) {
        std::ranges::move(loadDecisions(fileOf(value, folder)), std::back_inserter(study.prompts));
    });
    keys.within("workload", [&](KeyReader& own) { readWorkload(own, study.workload); });
    readProbeSettings(keys, folder, study);
    keys.with("sweep", [&](const Json& value) { study.sweep = sweepOf(value, false); });
    keys.with("swept", [&](const Json& value) { study.sweep = sweepOf(value, true); });
    keys.with("warmup", [&](const Json& value) { study.warmup = promptsOf(value); });
    readRequest(keys, study.request);
    keys.with("arm", [&](const Json& arms) {
        if (!arms.is_array())
            throw Error("Write each arm under [[arm]], with double brackets.");
        for (const Json& arm : arms)
            study.arms.push_back(armOf(arm, study.arms.size()));
    });
    keys.finish();

    if (!table.contains("prompts") && study.prompts.empty())
        study.prompts = defaultPrompts();
    const bool restartsMatter = study.arms.size() > 1 || (study.sweep && study.sweep->name != "prompt_tokens") ||
                                study.probes.empty() ||
                                std::ranges::find(study.probes, "restart") != study.probes.end();
    if (!table.contains("starts") && !restartsMatter)
        study.starts = 1;
    return study;
}

} // namespace neartie
