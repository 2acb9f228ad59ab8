#include "wording/quality_text.h"

#include "base/text.h"

#include <fmt/format.h>

namespace neartie {
namespace {

/// Says which is larger only where their intervals lie apart.
std::string againstFloor(const Shift& shift, const Shift& floor, const char* what) {
    if (shift.kl.value > floor.klAtMost)
        return fmt::format("it moves the model further than {} does (KL at least {}, against at most {})", what,
                           figure(shift.kl.value), figure(floor.klAtMost));
    if (shift.klAtMost < floor.kl.value)
        return fmt::format("it moves the model less than {} does (KL at most {}, against at least {})", what,
                           figure(shift.klAtMost), figure(floor.kl.value));
    return fmt::format("its KL is at least {}, and that of {} at least {}; the top-k lists do not show which is larger",
                       figure(shift.kl.value), what, figure(floor.kl.value));
}

/// "3 of 192 positions, 2 of them exact ties"
std::string changedPositions(const Shift& shift) {
    return fmt::format("{} of {}{}", grouped(shift.top1.of - shift.top1.count), counted(shift.top1.of, "position"),
                       shift.changedAtTies == 0 ? "" : fmt::format(" ({})", counted(shift.changedAtTies, "exact tie")));
}

std::string describeFloor(const char* when, const std::optional<Shift>& floor) {
    if (!floor)
        return fmt::format("{} it was not measured", when);
    return fmt::format("{} KL is at least {}, and top-1 changes at {}{}", when, figure(floor->kl.value),
                       changedPositions(*floor), floor->sameTokensThroughout ? "" : " up to each fork");
}

std::string describeShift(const Quality& quality, const Shift& shift) {
    return fmt::format(
        "{}: the likeliest token changes at {}{}. Mean KL is at least {}, with at least {} at the 99th percentile and {} at the worst position; "
        "the top-k lists share {:.1f}% of the probability. For the control against itself, {}; {}.",
        whatWasScored(quality), changedPositions(shift),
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
    if (const std::optional<Shift>& shift = quality.shift; shift && !shift->identical) {
        const auto moves = [](const std::optional<Shift>& floor) { return floor && !floor->identical; };
        const auto& [load, starts] = std::tie(quality.controlUnderLoad, quality.controlAcrossStarts);
        if (moves(starts) && (!moves(load) || starts->kl.value > load->kl.value))
            clauses.push_back(againstFloor(*shift, *starts, "a restart"));
        else if (moves(load))
            clauses.push_back(againstFloor(*shift, *load, "batching"));
        else
            clauses.push_back(fmt::format("it changes the likeliest token at {}, with a KL of at least {}, {}",
                                          changedPositions(*shift), figure(shift->kl.value),
                                          load ? "where batching changes nothing" : "and batching was not measured"));
    }
    if (const std::optional<Accuracy>& accuracy = quality.accuracy)
        clauses.push_back(fmt::format("it gets {} of {} right against {} (p = {})", grouped(accuracy->ofArm.count),
                                      grouped(accuracy->ofArm.of), grouped(accuracy->ofControl.count),
                                      figure(accuracy->p)));
    const bool endsAtForks = !clauses.empty() && quality.shift && quality.tokens == Quality::Tokens::OwnAnswers;
    return join(clauses, ", and ") + (endsAtForks ? " (measured only up to each fork)" : "");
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
