#include "store/investigation_json.h"

#include "base/error.h"
#include "model/prompt_json.h"
#include "model/variations.h"
#include "store/key_reader.h"

#include <nlohmann/json.hpp>

namespace neartie {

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
            table["prompts"].push_back({{"prompt", promptToJson(prompt)},
                                        {"max_tokens", prompt.length->maxTokens},
                                        {"ignore_end", prompt.length->ignoreEnd}});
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
    for (const Json& each : arrayAt(table, "prompts")) {
        KeyReader own(each, "investigation.prompts");
        AnswerLength& length = given.prompts.emplace_back(promptFromJson(member(each, "prompt"))).length.emplace();
        own.read("max_tokens", length.maxTokens);
        own.read("ignore_end", length.ignoreEnd);
    }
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
