#include "report/investigation_to_json.h"

#include "model/workload.h"
#include "report/json_values.h"
#include "wording/investigation_text.h"

#include <algorithm>
#include <array>

namespace neartie {
namespace {

Json thresholdToJson(const std::optional<Threshold>& threshold) {
    return threshold ? Json{{"from", threshold->from}, {"not_at", threshold->notAt}} : Json();
}

Json needsToJson(const Study& study, const Needs& needs) {
    const Prompt& prompt = needs.requests ? study.prompts[needs.requests->prompt] : Prompt();
    Json json{{"flags", Json::array()},
              {"fields", Json::array()},
              {"requests", Json::array()},
              {"calls", Json::array()},
              {"request", prompt.turns.empty() ? Json() : Json(prompt.turns.front().number)}};
    for (const Part& part : needs.parts)
        if (Json& names = json[part.kind == Part::Kind::Flag ? "flags" : "fields"];
            part.kind != Part::Kind::Request && std::count(names.begin(), names.end(), part.name) == 0)
            names.push_back(part.name);
    for (const Companion& each : prompt.company.value_or(std::vector<Companion>())) {
        if (std::ranges::count(needs.parts, Part{Part::Kind::Request, each.number}) == 0)
            continue;
        if (each.prompt)
            json["requests"].push_back(each.number >= 0 ? Json(each.number) : Json());
        else
            json["calls"].push_back(nameOf(study.workload.calls[each.call]));
    }
    return json;
}

Json caseToJson(const Study& study, const MinimalCase& found) {
    return {{"cause", found.cause},
            {"width", found.shape.width},
            {"prompt", found.shape.prompt},
            {"prompt_tokens", orNull(found.promptTokens)},
            {"max_tokens", study.answers().isGenerated ? Json(found.maxTokens) : Json()},
            {"reproduced", shareToJson(found.reproduced)},
            {"thresholds",
             {{"width", thresholdToJson(found.width)},
              {"prompt_tokens", thresholdToJson(found.prompt)},
              {"position", orNull(found.fromPosition)}}},
            {"needs", found.needs ? needsToJson(study, *found.needs) : Json()},
            {"summary", describeCase(study, found)}};
}

Json trialToJson(const Recording& recording, const Trial& trial) {
    constexpr std::array outcomes{"unknown", "gone", "remains"};
    Json factors = Json::object();
    for (const auto& [factor, result] : trial.byFactor)
        if (result.differing.of > 0)
            factors[factor] = {{"outcome", outcomes.at(static_cast<std::size_t>(result.outcome))},
                               {"differing", shareToJson(result.differing)}};
    Json keeps = Json::array();
    if (trial.keepsBatch)
        keeps.push_back("batch");
    if (trial.keepsCache == Witness::Shown)
        keeps.push_back("cache");
    return {{"switches", recording.study.arms[trial.arm].switches},
            {"cures", trial.cures},
            {"remaining", trial.remaining},
            {"serialises", trial.serialises},
            {"keeps", keeps},
            {"invariant", recording.study.arms[trial.arm].invariant},
            {"speed", orNull(trial.speed)},
            {"speed_width", trial.speed ? Json(trial.speedWidth) : Json()},
            {"confirmed", trial.confirmed},
            {"verdict", nameOf(trial.verdict)},
            {"factors", factors},
            {"spent", spendingToJson(spendingOf(recording, trial.arm))}};
}

Json textChangesToJson(const TextChanges& changes) {
    return {{"cause", changes.factor},
            {"width", changes.shape.width},
            {"prompt", changes.shape.prompt},
            {"max_tokens", changes.maxTokens},
            {"changed", shareToJson(changes.answers)},
            {"fresh", changes.fresh}};
}

} // namespace

Json investigationToJson(const Recording& recording, const Investigation& found) {
    Json cases = Json::array();
    for (const MinimalCase& each : found.cases)
        if (each.reproduced.count > 0)
            cases.push_back(caseToJson(recording.study, each));
    Json trials = Json::array();
    for (const Trial& trial : found.trials)
        trials.push_back(trialToJson(recording, trial));
    return {{"minimal", cases.empty() ? Json() : cases.front()},
            {"cases", cases},
            {"text_changes", found.text ? textChangesToJson(*found.text) : Json()},
            {"cure", found.cure ? trials[*found.cure] : Json()},
            {"trials", trials}};
}

} // namespace neartie
