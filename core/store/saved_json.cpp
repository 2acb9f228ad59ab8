#include "store/saved_json.h"

#include "model/prompt_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

constexpr std::array FrameworkNames{"", "nemo-rl", "verl", "trl", "slime"};

} // namespace

Json savedToJson(const SavedOrigin& origin) {
    return {{"one_run_per_file", origin.oneRunPerFile},
            {"raw_prompts", origin.rawPrompts},
            {"rescored", origin.rescored},
            {"may_be_copy", origin.mayBeCopy},
            {"turns", origin.turns},
            {"framework", FrameworkNames.at(static_cast<std::size_t>(origin.framework))}};
}

Json savedToJson(const SavedRow& row) {
    return {{"prompt", row.prompt ? promptToJson(*row.prompt) : Json()},
            {"scores", row.scores},
            {"settings", row.settings},
            {"derived", row.derived},
            {"other_prompt", row.askedOtherPrompt},
            {"change", row.change
                           ? Json::array({row.change->kind, row.change->path, row.change->before, row.change->after})
                           : Json()}};
}

SavedOrigin savedOriginFromJson(const Json& json) {
    const auto framework =
        std::ranges::find(FrameworkNames, textOf(member(json, "framework"))) - FrameworkNames.begin();
    return {member(json, "one_run_per_file") == true,
            member(json, "raw_prompts") == true,
            member(json, "rescored") == true,
            member(json, "may_be_copy") == true,
            static_cast<RlFramework>(framework % std::ssize(FrameworkNames)),
            member(json, "turns") == true};
}

SavedRow savedRowFromJson(const Json& json) {
    SavedRow row{.settings = textOf(member(json, "settings")),
                 .derived = textOf(member(json, "derived")),
                 .askedOtherPrompt = member(json, "other_prompt") == true};
    if (const Json& prompt = member(json, "prompt"); !prompt.is_null())
        row.prompt = promptFromJson(prompt);
    if (const Json& change = member(json, "change"); change.is_array())
        row.change = {
            static_cast<RequestChange::Kind>(std::clamp<std::int64_t>(integerOf(element(change, 0)).value_or(0), 0, 2)),
            textOf(element(change, 1)), textOf(element(change, 2)), textOf(element(change, 3))};
    for (const auto& score : member(json, "scores").items())
        row.scores[score.key()] = numberOf(score.value()).value_or(0);
    return row;
}

} // namespace neartie
