#include "store/investigation_json.h"

#include "base/error.h"
#include "model/prompt_json.h"
#include "model/variations.h"
#include "store/key_reader.h"

#include <nlohmann/json.hpp>

namespace neartie {

namespace {

Json addedPromptToJson(const Prompt& prompt, const AnswerLength& length) {
    Json json{{"prompt", promptToJson(prompt)},
              {"max_tokens", length.maxTokens},
              {"ignore_end", length.ignoreEnd},
              {"plain", length.plain}};
    if (!prompt.company)
        return json;
    json["company"] = Json::array();
    for (const Companion& each : *prompt.company) {
        Json& stored = json["company"].emplace_back(Json{{"number", each.number}});
        stored[each.prompt ? "prompt" : "call"] = each.prompt ? static_cast<std::size_t>(*each.prompt) : each.call;
        if (each.at)
            stored["at"] = *each.at;
    }
    return json;
}

/// A companion's prompt was added before the one that it accompanies.
Companion companionFromJson(const Json& json, const Study& study) {
    KeyReader keys(json, "investigation.company");
    Companion companion;
    int place = -1;
    keys.read("number", companion.number);
    keys.read("at", companion.at);
    const bool isCall = json.contains("call");
    keys.read(isCall ? "call" : "prompt", place);
    if (place < 0 || place >= (isCall ? std::ssize(study.workload.calls) : std::ssize(study.prompts)) ||
        (isCall && companion.at))
        throw Error("a prompt's company names a request that is not there");
    if (isCall)
        companion.call = place;
    else
        companion.prompt = PromptId{place};
    return companion;
}

Prompt addedPromptFromJson(const Json& json, const Study& study) {
    KeyReader keys(json, "investigation.prompts");
    Prompt prompt = promptFromJson(member(json, "prompt"));
    AnswerLength& length = prompt.length.emplace();
    keys.read("max_tokens", length.maxTokens);
    keys.read("ignore_end", length.ignoreEnd);
    keys.read("plain", length.plain);
    if (json.contains("company"))
        prompt.company.emplace();
    for (const Json& each : arrayAt(json, "company"))
        prompt.company->push_back(companionFromJson(each, study));
    return prompt;
}

} // namespace

Json investigationToJson(const Study& study) {
    const Limits& limits = study.investigation.value();
    Json table{{"width", limits.width},
               {"prompt_tokens", limits.promptTokens},
               {"answer_tokens", limits.answerTokens},
               {"requests", limits.requests},
               {"idle_seconds", limits.idleSeconds},
               {"generated_tokens", limits.generatedTokens},
               {"prompts", Json::array()},
               {"trials", Json::array()}};
    for (const Prompt& prompt : study.prompts)
        if (prompt.length)
            table["prompts"].push_back(addedPromptToJson(prompt, *prompt.length));
    for (const ArmId id : study.armIds())
        if (study.arms[id].isTrial())
            table["trials"].push_back({{"arm", id}, {"switches", study.arms[id].switches}});
    return table;
}

Study withInvestigationFromJson(Study given, const Json& table) {
    KeyReader keys(table, "investigation");
    Limits& limits = given.investigation.emplace();
    keys.read("width", limits.width);
    keys.read("prompt_tokens", limits.promptTokens);
    keys.read("answer_tokens", limits.answerTokens);
    keys.read("requests", limits.requests);
    keys.read("idle_seconds", limits.idleSeconds);
    keys.read("generated_tokens", limits.generatedTokens);
    for (const Json& each : arrayAt(table, "prompts"))
        given.prompts.push_back(addedPromptFromJson(each, given));
    for (const Json& each : arrayAt(table, "trials")) {
        KeyReader own(each, "investigation.trials");
        int place = 0;
        std::vector<std::string> switches;
        own.read("arm", place);
        own.read("switches", switches);
        if (place < 1 || place > std::ssize(given.arms) || switches.empty())
            throw Error("a trial has no switches, or no place among the arms");
        given.arms.insert(given.arms.begin() + place, trialOf(given.arms.front(), switches));
    }
    return given;
}

} // namespace neartie
