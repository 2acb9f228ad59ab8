#include "report/findings_json.h"

#include "analysis/spending.h"
#include "report/investigation_to_json.h"
#include "report/json_values.h"
#include "report/map_section.h"
#include "report/quality_sections.h"
#include "report/row_sections.h"
#include "report/trace_sections.h"
#include "stats/statistics.h"
#include "wording/pair_text.h"
#include "wording/terms.h"
#include "wording/wording.h"
#include "wording/workload_text.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace neartie {
namespace {

Json spreadToJson(const std::optional<Spread>& spread) {
    return spread
               ? Json{{"median", spread->median}, {"q1", spread->low}, {"q3", spread->high}, {"count", spread->count}}
               : Json();
}

Json effectToJson(const EffectSize& size) {
    const auto meanOf = [](const std::vector<double>& values, double mean) {
        return values.empty() ? Json() : Json(mean);
    };
    return {{"measure", nameOf(size.measure)},
            {"between", meanOf(size.across, size.between)},
            {"control_noise", meanOf(size.withinControl, size.controlNoise)},
            {"arm_noise", meanOf(size.withinArm, size.armNoise)},
            {"size", meanOf(size.across, size.effect)},
            {"bound", orNull(size.bound)},
            {"noise", nameOf(size.noise)}};
}

Json sweepToJson(const Study& study, const Findings& findings) {
    Json steps = Json::array();
    for (const SweepStep& step : findings.sweep)
        steps.push_back({{"arm", findings.arms[step.arm].name},
                         {"value", step.value},
                         {"within", nameOf(step.repeats)},
                         {"against", step.against ? Json(findings.arms[*step.against].name) : Json()},
                         {"verdict", nameOf(step.verdict)},
                         {"first_bit", orNull(step.comparison.firstBit)},
                         {"first_fork", orNull(step.comparison.fork)},
                         {"max_abs_drift", orNull(step.comparison.maxDrift)},
                         {"max_abs_drift_within", orNull(step.driftWithin)}});
    return steps.empty() ? Json() : Json{{"name", study.sweep->name}, {"steps", steps}};
}

Json decisionsToJson(const DecisionFindings& decisions) {
    Json changed = Json::array();
    for (const ChangedChoice& choice : decisions.changed)
        changed.push_back({{"prompt", choice.prompt},
                           {"question", choice.question},
                           {"from", choice.from},
                           {"to", choice.to},
                           {"margins", Json::array({orNull(choice.marginBefore), orNull(choice.marginAfter)})}});
    return {{"items_moved", shareToJson(decisions.itemsMoved)},
            {"largest_move", decisions.largestMove},
            {"changed_choices", changed}};
}

Json vectorsToJson(const PairFindings& pair) {
    const auto differs = [](const VectorDifference& each) { return each.differing > 0; };
    return {{"compared", pair.vectors.size()},
            {"differ", std::ranges::count_if(pair.vectors, differs)},
            {"max_abs_diff", orNull(pair.comparison.maxDrift)},
            {"min_cosine", orNull(pair.comparison.minCosine)},
            {"order_changed", pair.order.inA.empty() ? Json() : Json(pair.order.inA != pair.order.inB)}};
}

Json cellToJson(const Cell& cell) {
    return {{"probe", cell.probe},
            {"width", cell.width},
            {"width_reached", orNull(cell.widthReached)},
            {"prompt", cell.prompt},
            {"answers", cell.answers.size()},
            {"failed", cell.failed},
            {"rounds", cell.rounds},
            {"states", cell.states},
            {"texts", cell.texts},
            {"positions_compared", cell.positionsCompared},
            {"max_abs_drift", orNull(cell.maxDrift)},
            {"mean_abs_drift", orNull(cell.meanDrift)},
            {"min_cosine", orNull(cell.minCosine)},
            {"first_bit", orNull(cell.firstBit)},
            {"first_fork", orNull(cell.firstFork)},
            {"first_char", orNull(cell.firstChar)},
            {"identical_to_solo", shareToJson(cell.identicalToSolo)},
            {"text_changed", shareToJson(cell.textChanged)},
            {"tokens_kept", shareToJson(cell.tokensKept)},
            {"commonest_text", shareToJson(cell.commonestText)},
            {"rounds_in_one_state", shareToJson(cell.roundsAgreeing)},
            {"same_as_last_round_by_copy", shareToJson(cell.sameByCopy)},
            {"same_as_last_round_as_multiset", shareToJson(cell.sameAsMultiset)}};
}

Json armFindingsToJson(const ArmFindings& arm, const ArmText& text) {
    Json json{{"name", arm.name},
              {"engine", arm.engine.empty() ? Json() : Json(arm.engine)},
              {"verdict", nameOf(arm.verdict)},
              {"evidence", arm.evidence ? Json(nameOf(*arm.evidence)) : Json()},
              {"answers", arm.answers},
              {"failed", arm.failed},
              {"starts", arm.starts},
              {"headline", text.headline},
              {"detail", joinSentences({text.rate, text.caveats, join(text.alerts, " ")})}};
    for (const ProbeFindings& probe : arm.probes) {
        json["probes"][probe.name] = nameOf(probe.verdict);
        json["witnesses"][probe.name] = nameOf(probe.condition.witness);
        json["standings"][probe.name] = nameOf(probe.status);
        json["summaries"][probe.name] = text.probes.at(probe.name);
        json["p"][probe.name] = orNull(probe.p);
    }
    json["covered"] = {{"width", orNull(arm.covered.width)},
                       {"prompt_tokens", orNull(arm.covered.promptTokens)},
                       {"answer_tokens", orNull(arm.covered.answerTokens)},
                       {"rounds", arm.covered.rounds},
                       {"starts", arm.covered.starts},
                       {"together", Json::array()}};
    for (const auto& [width, promptTokens, answerTokens] : arm.covered.together)
        json["covered"]["together"].push_back({{"width", orNull(width)},
                                               {"prompt_tokens", orNull(promptTokens)},
                                               {"answer_tokens", orNull(answerTokens)}});
    json["causes"] = arm.causes;
    json["suspects"] = arm.suspects;
    json["notes"] = text.notes;
    json["errors"] = text.errors;
    json["alerts"] = text.alerts;
    for (const ForkKind kind : {ForkKind::NearTie, ForkKind::Suspicious, ForkKind::Sampled, ForkKind::Unknown})
        json["forks"][std::string(nameOf(kind))] = arm.forks.kinds.contains(kind) ? arm.forks.kinds.at(kind) : 0;
    json["fork_positions"] = arm.forks.positions;
    json["prompts_that_fork"] = shareToJson(arm.forks.prompts);
    if (const Interval interval = wilson(arm.forks.prompts.count, arm.forks.prompts.of); arm.forks.prompts.of > 0)
        json["prompts_that_fork"]["interval"] = Json::array({interval.low, interval.high});
    json["grid_step"] = orNull(arm.forks.gridStep);
    json["forced"] = arm.forced() == nullptr ? Json()
                                             : Json{{"max_abs_drift_alone", orNull(arm.forced()->driftAlone)},
                                                    {"argmax_flips", shareToJson(arm.forced()->flips)},
                                                    {"mean_nll_change", orNull(arm.forced()->nllChange)}};
    json["mismatch"] = arm.prefill() == nullptr ? Json() : mismatchToJson(*arm.prefill());
    json["timings"] = {{"first_token_ms", spreadToJson(arm.timings.firstTokenMs)},
                       {"tokens_per_second", spreadToJson(arm.timings.tokensPerSecond)},
                       {"tokens_per_second_at_widest", spreadToJson(arm.timings.tokensPerSecondAtWidest)}};
    json["decisions"] = nullptr;
    for (const DecisionFindings& each : arm.decisions)
        json["decisions"][each.probe] = decisionsToJson(each);
    json["cells"] = Json::array();
    for (const Cell& cell : arm.cells)
        json["cells"].push_back(cellToJson(cell));
    return json;
}

Json comparisonToJson(const Findings& findings, const ArmComparison& comparison, const ComparisonText& text) {
    return {{"arm", findings.arms[comparison.arm].name},
            {"control", findings.arms[comparison.control].name},
            {"verdict", nameOf(comparison.verdict)},
            {"p", orNull(comparison.p)},
            {"starts_needed", orNull(comparison.startsNeeded)},
            {"effect", comparison.effect ? effectToJson(*comparison.effect) : Json()},
            {"quality", comparison.quality ? qualityToJson(*comparison.quality, text.quality) : Json()},
            {"warnings", text.warnings},
            {"summary", text.summary}};
}

Json pairToJson(const Recording& recording, const Findings& findings, const Pair& answers) {
    const Payload& a = recording.payloadOf(answers.a);
    const Payload& b = recording.payloadOf(answers.b);
    const PairFindings pair = analysePair(recording, findings, answers.a, answers.b);
    const Comparison& comparison = pair.comparison;
    const auto length = [](const Payload& payload) { return payload.size() == 0 ? Json() : Json(payload.size()); };
    return {{"relation", nameOf(comparison.relation)},
            {"evidence", nameOf(comparison.evidence)},
            {"lengths", Json::array({length(a), length(b)})},
            {"first_bit", orNull(comparison.firstBit)},
            {"first_fork", orNull(comparison.fork)},
            {"first_char", orNull(comparison.firstChar)},
            {"fork_kind", pair.fork ? Json(nameOf(pair.fork->kind)) : Json()},
            {"margins", pair.fork ? Json::array({orNull(pair.fork->marginA), orNull(pair.fork->marginB)}) : Json()},
            {"positions_compared", comparison.positionsCompared},
            {"max_abs_drift", orNull(comparison.maxDrift)},
            {"experts", expertsToJson(pair.experts)},
            {"vectors", traitsOf(pair.kind).hasInputs ? vectorsToJson(pair) : Json()},
            {"summary", describe(pair)}};
}

} // namespace

Json withoutSentences(Json findings) {
    if (findings.is_object())
        for (const char* key : {"headline", "lines", "detail", "next", "notes", "alerts", "errors", "summary",
                                "summaries", "warnings", "left_out", "analysis_version"})
            findings.erase(key);
    if (findings.is_structured())
        for (Json& each : findings)
            each = withoutSentences(std::move(each));
    return findings;
}

std::optional<std::string> firstMismatch(const Json& stated, const Json& computed, const std::string& path) {
    if (stated.is_number_float() && computed.is_number_float()) {
        constexpr double RelativeTolerance = 1e-6;
        // A difference of two equal means is zero on one machine, and a rounding error on another.
        constexpr double AbsoluteTolerance = 1e-15;
        const auto value = computed.get<double>();
        const bool close =
            std::abs(stated.get<double>() - value) <= RelativeTolerance * std::abs(value) + AbsoluteTolerance;
        return close ? std::nullopt : std::optional(path);
    }
    if (!stated.is_structured() || stated.type() != computed.type() ||
        (stated.is_array() && stated.size() != computed.size()))
        return stated == computed ? std::nullopt : std::optional(path);
    for (std::size_t index = 0; const auto& item : stated.items()) {
        const Json& other = stated.is_array() ? computed[index++] : member(computed, item.key());
        if (auto found = firstMismatch(item.value(), other, path + "/" + item.key()))
            return found;
    }
    return std::nullopt;
}

Json findingsToJson(const Recording& recording, const Findings& findings, const FindingsText& text) {
    Json json{{"verdict", nameOf(findings.verdict)},
              {"complete", findings.complete},
              {"study", recording.study.name},
              {"seed", recording.seed},
              {"analysis_version", AnalysisVersion},
              {"headline", text.headline},
              {"lines",
               {{"cause", text.cause},
                {"how_often", text.howOften},
                {"smallest_case", text.smallestCase},
                {"operator", text.operatorLine},
                {"cure", text.cure}}},
              {"detail", text.detail()},
              {"next", text.next},
              {"notes", text.notes},
              {"arms", Json::array()},
              {"comparisons", Json::array()},
              {"sweep", sweepToJson(recording.study, findings)},
              {"pair", nullptr}};
    // A trial says whether switches are a cure, and has no part in the verdict. So it is not listed among the arms.
    for (const ArmId id : recording.study.armIds()) {
        const ArmFindings& arm = findings.arms[id];
        if (arm.isTrial)
            continue;
        json["arms"].push_back(armFindingsToJson(arm, text.arms[id]));
        json["arms"].back()["spent"] =
            recording.saved ? Json() : spendingToJson(spendingOf(recording, id), tokensToCause(recording, id, arm));
    }
    if (const std::optional<AsSent>& sent = findings.asSent)
        json["as_sent"] = {{"requests", sent->requests},
                           {"left_out", describeLeftOut(*sent)},
                           {"changed", shareToJson(sent->changed())},
                           {"alone", shareToJson(sent->alone)},
                           {"together", shareToJson(sent->together)},
                           {"changed_requests", sent->changedRequests},
                           {"width", orNull(sent->width)}};
    else if (findings.investigation)
        json["as_sent"] = nullptr;
    if (findings.investigation)
        json.update(investigationToJson(recording, *findings.investigation));
    if (findings.leadTrace)
        json.update(tracesToJson(recording, findings, text, findings.leadTrace));
    if (findings.map)
        json.update(mapToJson(*recording.map, *findings.map, text.map.value()));
    for (const ArmComparison& comparison : findings.comparisons)
        json["comparisons"].push_back(comparisonToJson(findings, comparison, text.comparisons.at(comparison.arm)));
    if (const auto& pair = findings.clearestPair) {
        json["pair"] = pairToJson(recording, findings, *pair);
        json["pair"]["answers"] = Json::array({pair->a, pair->b});
    }
    if (const std::optional<Pair>& pair = findings.pairOfFiles) {
        // The figures of vectors stand for all the files, so they are those of the pair that differs most.
        json.update(
            pairToJson(recording, findings,
                       recording.payloadOf(pair->a).traits().hasInputs ? findings.clearestPair.value() : *pair));
        json.update(savedRunsToJson(recording, findings));
    }
    return json;
}

} // namespace neartie
