#include "wording/quality_text.h"

#include "base/text.h"

#include <fmt/format.h>

namespace neartie {
namespace {

/// The two are measured on few prompts, and often on other positions, so a smaller ratio means little.
constexpr double RatioThatCounts = 2;

std::string againstFloor(const Shift& shift, const Shift& floor, const char* what) {
    const double ratio = shift.kl.value / floor.kl.value;
    const std::string how =
        ratio > RatioThatCounts
            ? fmt::format("{} times as far as",
                          ratio < 10 ? figure(ratio) : grouped(static_cast<std::size_t>(std::min(ratio, 1e15))))
        : ratio < 1 / RatioThatCounts ? "less than"
                                      : "about as far as";
    return fmt::format("it moves the model {} {} already does (KL {} against {})", how, what, figure(shift.kl.value),
                       figure(floor.kl.value));
}

std::string describeFloor(const char* when, const std::optional<Shift>& floor) {
    if (!floor)
        return fmt::format("{} it was not measured", when);
    return fmt::format("{} KL is {}, and top-1 changes at {} of {}{}", when, figure(floor->kl.value),
                       grouped(floor->top1.of - floor->top1.count), counted(floor->top1.of, "position"),
                       floor->sameTokensThroughout ? "" : " up to each fork");
}

std::string describeShift(const Quality& quality, const Shift& shift) {
    return fmt::format(
        "{}: the likeliest token changes at {} of {}{}. Mean KL is at least {}, with {} at the 99th percentile and {} at most; "
        "the top-k lists share {:.1f}% of the probability. For the control against itself, {}; {}.",
        whatWasScored(quality), grouped(shift.top1.of - shift.top1.count), counted(shift.top1.of, "position"),
        shift.nllChange ? ", and mean NLL by " + describe(*shift.nllChange) : "", describe(shift.kl),
        figure(shift.klAt99), figure(shift.largestKl), 100 * shift.massCovered,
        describeFloor("across starts", quality.controlAcrossStarts),
        describeFloor("under load", quality.controlUnderLoad));
}

std::string describeAccuracy(const Accuracy& accuracy) {
    std::string text = fmt::format(
        "It gets {} of {} right, and the control {}: {} went from right to wrong, and {} from wrong to right (p = {}).",
        grouped(accuracy.ofArm.count), counted(accuracy.ofArm.of, "prompt"), grouped(accuracy.ofControl.count),
        grouped(accuracy.rightToWrong), grouped(accuracy.wrongToRight), figure(accuracy.p));
    std::vector<std::string> flips;
    for (const auto& [share, when] :
         {std::pair(accuracy.flipsAcrossStarts, "across starts"), {accuracy.flipsUnderLoad, "under load"}})
        if (share.of > 0)
            flips.push_back(fmt::format("{} of {} {}", grouped(share.count), grouped(share.of), when));
    return flips.empty() ? text : text + fmt::format(" The control itself flips on {}.", listed(flips));
}

} // namespace

std::string describe(const Estimate& estimate) {
    const std::optional<Interval>& range = estimate.interval;
    return figure(estimate.value) + (range && range->low != range->high
                                         ? fmt::format(" ({} to {})", figure(range->low), figure(range->high))
                                         : "");
}

std::string whatWasScored(const Quality& quality) {
    switch (quality.tokens) {
    case Quality::Tokens::OfControl:
        return "With the control's answers forced through both";
    case Quality::Tokens::OfText:
        return "With the study's text forced through both";
    case Quality::Tokens::OwnAnswers:
        break;
    }
    return "On their own answers, and so only up to each fork";
}

std::string howMuchItMatters(const Quality& quality) {
    std::vector<std::string> clauses;
    if (const std::optional<Shift>& shift = quality.shift; shift && shift->kl.value > 0) {
        const double load = quality.controlUnderLoad ? quality.controlUnderLoad->kl.value : 0;
        const double starts = quality.controlAcrossStarts ? quality.controlAcrossStarts->kl.value : 0;
        clauses.push_back(load > starts ? againstFloor(*shift, quality.controlUnderLoad.value(), "batching")
                          : starts > 0  ? againstFloor(*shift, quality.controlAcrossStarts.value(), "a restart")
                                        : fmt::format("it changes the likeliest token at {} of {} (KL {})",
                                                      grouped(shift->top1.of - shift->top1.count),
                                                      counted(shift->top1.of, "position"), figure(shift->kl.value)));
    }
    if (const std::optional<Accuracy>& accuracy = quality.accuracy)
        clauses.push_back(fmt::format("it gets {} of {} right against {} (p = {})", grouped(accuracy->ofArm.count),
                                      grouped(accuracy->ofArm.of), grouped(accuracy->ofControl.count),
                                      figure(accuracy->p)));
    return join(clauses, ", and ");
}

std::string describe(const Quality& quality) {
    std::vector<std::string> sentences;
    if (quality.shift)
        sentences.push_back(describeShift(quality, *quality.shift));
    if (quality.accuracy)
        sentences.push_back(describeAccuracy(*quality.accuracy));
    return join(sentences, " ");
}

} // namespace neartie
