#include "report/quality_sections.h"

#include "base/text.h"
#include "report/json_values.h"
#include "wording/quality_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace neartie {
namespace {

Table::Row shiftRow(const std::string& name, const Shift& shift) {
    return {name,
            fmt::format("{} of {}{}", grouped(shift.top1.of - shift.top1.count), grouped(shift.top1.of),
                        shift.sameTokensThroughout ? "" : "*"),
            describe(shift.kl),
            shift.klAtMost,
            shift.klAt99,
            shift.largestKl,
            shift.nllChange ? describe(*shift.nllChange) : "-",
            fmt::format("{:.1f}%", 100 * shift.massCovered)};
}

Json estimateToJson(const Estimate& estimate) {
    return {{"value", estimate.value},
            {"interval", estimate.interval ? Json::array({estimate.interval->low, estimate.interval->high}) : Json()}};
}

/// One figure of the arm's shift, beside the same figure of the control's two.
Json figureToJson(const Quality& quality, std::optional<Estimate> (*figureOf)(const Shift&)) {
    const auto valueIn = [&](const std::optional<Shift>& shift) {
        const std::optional<Estimate> estimate = shift ? figureOf(*shift) : std::nullopt;
        return estimate ? Json(estimate->value) : Json();
    };
    const std::optional<Estimate> own = quality.shift ? figureOf(*quality.shift) : std::nullopt;
    if (!own)
        return nullptr;
    Json json = estimateToJson(*own);
    json.update(
        {{"control", valueIn(quality.controlAcrossStarts)}, {"control_under_load", valueIn(quality.controlUnderLoad)}});
    return json;
}

Json accuracyToJson(const Accuracy& accuracy) {
    return {{"arm", shareToJson(accuracy.ofArm)},
            {"control", shareToJson(accuracy.ofControl)},
            {"right_to_wrong", accuracy.rightToWrong},
            {"wrong_to_right", accuracy.wrongToRight},
            {"p", accuracy.p},
            {"control_flips", shareToJson(accuracy.flipsAcrossStarts)},
            {"control_flips_under_load", shareToJson(accuracy.flipsUnderLoad)}};
}

} // namespace

Section qualitySection(const Findings& findings) {
    Table shifts{"quality",
                 {"against the control", "top-1 changed", "mean KL", "at most", "99% KL", "max KL", "NLL change",
                  "top-k covers"}};
    Table scores{
        "accuracy",
        {"arm", "right", "control right", "right to wrong", "wrong to right", "p", "control flips", "under load"}};
    const Quality* floors = nullptr;
    for (const ArmComparison& comparison : findings.comparisons) {
        const std::string& name = findings.arms[comparison.arm].name;
        if (!comparison.quality)
            continue;
        if (comparison.quality->shift) {
            shifts.add(shiftRow(name, *comparison.quality->shift), comparison.quality->shift->worst);
            floors = floors != nullptr ? floors : &*comparison.quality;
        }
        if (const std::optional<Accuracy>& each = comparison.quality->accuracy)
            scores.rows.push_back({name, each->ofArm, each->ofControl, each->rightToWrong, each->wrongToRight, each->p,
                                   each->flipsAcrossStarts, each->flipsUnderLoad});
    }
    // Arms that all match are the common case, and then this says nothing new unless it was asked for.
    const bool wanted = !scores.rows.empty() || findings.arms.front().probe(probe::Quality) != nullptr ||
                        std::ranges::count(findings.comparisons, Verdict::Differs, &ArmComparison::verdict) > 0;
    Section section{.title = "Does it matter?", .leading = wanted, .topic = Section::Topic::Arms};
    if (floors != nullptr) {
        if (floors->controlAcrossStarts)
            shifts.rows.push_back(shiftRow("itself, across starts", *floors->controlAcrossStarts));
        if (floors->controlUnderLoad)
            shifts.rows.push_back(shiftRow("itself, under load", *floors->controlUnderLoad));
        section.tables.push_back(std::move(shifts));
        section.footnote =
            whatWasScored(*floors) +
            ". * Only up to each fork. KL is in nats, and a lower bound. Its upper bound holds unless a token outside the top-k moved further than those inside.  Brackets hold 95% intervals, from resampling prompts.";
    }
    if (!scores.rows.empty())
        section.tables.push_back(std::move(scores));
    return section;
}

Json qualityToJson(const Quality& quality, const std::string& summary) {
    constexpr std::array tokenNames{"control-answers", "given-text", "own-answers"};
    const std::optional<Shift>& shift = quality.shift;
    Json json{
        {"positions", shift ? shift->top1.of : 0},
        {"tokens", tokenNames.at(static_cast<std::size_t>(quality.tokens))},
        {"top1_agreement", figureToJson(quality, [](const Shift& each) { return std::optional(each.top1Agreement); })},
        {"kl", figureToJson(quality, [](const Shift& each) { return std::optional(each.kl); })},
        {"nll_change", figureToJson(quality, [](const Shift& each) { return each.nllChange; })},
        {"accuracy_change", nullptr},
        {"top1_changed", shift ? shareToJson({shift->top1.of - shift->top1.count, shift->top1.of}) : Json()},
        {"top1_changed_at_ties", shift ? Json(shift->changedAtTies) : Json()},
        {"kl_at_most", figureToJson(quality, [](const Shift& each) { return std::optional(Estimate{each.klAtMost}); })},
        {"kl_p99", shift ? Json(shift->klAt99) : Json()},
        {"kl_max", shift ? Json(shift->largestKl) : Json()},
        {"mass_covered", shift ? Json(shift->massCovered) : Json()},
        {"accuracy", nullptr},
        {"summary", summary}};
    if (const std::optional<Accuracy>& accuracy = quality.accuracy) {
        json["accuracy_change"] = estimateToJson(accuracy->change);
        json["accuracy_change"]["control"] = orNull(accuracy->changeOfControl);
        json["accuracy"] = accuracyToJson(*accuracy);
    }
    return json;
}

} // namespace neartie
