#include "analysis/investigation.h"

#include "analysis/findings.h"
#include "analysis/minimal_cases.h"
#include "analysis/remedies.h"
#include "analysis/trials.h"
#include "model/variations.h"

#include <algorithm>

namespace neartie {
namespace {

/// The attempts of the fresh rounds if there are any, and otherwise those of the shape whose text changed most often.
std::optional<TextChanges> textChangesOf(const Study& study, const ArmFindings& control,
                                         const std::vector<std::string>& factors) {
    std::map<std::tuple<std::string, Shape, bool>, Share> tallies;
    for (const std::string& factor : factors) {
        for (const Attempt& attempt : control.attemptsUnder(factor)) {
            Share& tally = tallies[{factor, attempt.shape, attempt.purpose == Purpose::TextRate}];
            tally = {tally.count + attempt.textChanged.count, tally.of + attempt.textChanged.of};
        }
    }
    std::optional<TextChanges> best;
    const auto merit = [](const TextChanges& each) {
        return std::tuple(each.fresh, each.answers.value(), each.maxTokens, each.answers.of);
    };
    for (const auto& [key, answers] : tallies) {
        const auto& [factor, shape, fresh] = key;
        const TextChanges each{factor, shape, study.maxTokensOf(study.arms.front(), shape.prompt), answers, fresh};
        if (!best || merit(each) > merit(*best))
            best = each;
    }
    return best;
}

} // namespace

std::vector<std::string> factorsToCure(const ArmFindings& control) {
    std::vector<std::string> factors = control.causes.empty() ? control.suspects : control.causes;
    std::erase_if(factors, [&](const std::string& factor) { return !control.differsUnder(factor); });
    return factors;
}

bool Investigation::failedToReproduce(std::string_view cause) const {
    return std::ranges::any_of(
        cases, [&](const MinimalCase& each) { return each.cause == cause && each.reproduced.count == 0; });
}

Investigation investigationOf(const Recording& recording, const std::vector<ArmFindings>& arms) {
    const ArmFindings& control = arms.front();
    Investigation found{.toCure = factorsToCure(control),
                        .cases = minimalCasesOf(recording, control),
                        .answersCompared = control.answers - control.failed,
                        .paused = !control.attemptsUnder(probe::Idle).empty()};
    for (MinimalCase& each : found.cases)
        each.needs = needsOf(recording, arms, each.cause, each.shape);
    // A case that the user's own requests show says most to them.
    std::ranges::stable_sort(found.cases, {}, [](const MinimalCase& each) {
        return std::pair(each.reproduced.count == 0, !each.needs || !each.needs->requests);
    });
    found.text = textChangesOf(recording.study, control, found.toCure);
    for (const ArmId arm : recording.study.armIds())
        if (recording.study.arms[arm].isTrial() && !servedOnlyAnAblation(recording, arm))
            found.trials.push_back(judgeTrial(recording, arms, arm, found));
    found.cure = bestOf(recording.study, found.trials, false);
    if (found.cure && found.trials[*found.cure].serialises)
        found.cureThatKeepsBatch = bestOf(recording.study, found.trials, true);
    return found;
}

} // namespace neartie
