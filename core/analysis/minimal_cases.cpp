#include "analysis/minimal_cases.h"

#include "stats/statistics.h"

#include <algorithm>
#include <functional>
#include <set>

namespace neartie {
namespace {

/// A staggered copy runs alone for its first few tokens, so so short a quiet stretch says nothing of the server.
constexpr std::size_t LeastPositionThreshold = 8;

/// Gives an attempt's value in the dimension that is looked at, if it has one.
using Dimension = std::function<std::optional<std::int64_t>(const Attempt&)>;

/// There is a threshold if nothing ever differed below the case, and fresh attempts just below it stayed the same more
/// often than chance allows. `isJustBelow` picks the attempts that differ from the case in this dimension alone.
std::optional<Threshold> thresholdOf(const Attempts& all, const Attempts& ofCase, const Dimension& dimension,
                                     const std::function<bool(const Attempt&)>& isJustBelow) {
    const std::optional<std::int64_t> from = dimension(ofCase.front());
    std::map<std::int64_t, std::size_t> sameByValue;
    for (const Attempt& attempt : all) {
        const std::optional<std::int64_t> value = dimension(attempt);
        if (!from || !value || *value >= *from)
            continue;
        if (attempt.differs())
            return std::nullopt;
        if (attempt.purpose == Purpose::Below && attempt.sound && isJustBelow(attempt))
            ++sameByValue[*value];
    }
    const Share above = shareThatDiffers(ofCase);
    for (auto each = sameByValue.rbegin(); each != sameByValue.rend(); ++each)
        if (fisherP(above.count, above.of, 0, each->second) <= Significance)
            return Threshold{each->first, *from};
    return std::nullopt;
}

void findThresholds(const Attempts& all, const Attempts& ofCase, MinimalCase& found) {
    // Without logprobs only forks show, and where those lie is the luck of one prompt's near-ties.
    if (ofCase.front().evidence < Grade::Decimals)
        return;
    found.width = thresholdOf(
        all, ofCase, [](const Attempt& each) { return each.shape.width; },
        [&](const Attempt& each) {
            return each.promptTokens == ofCase.front().promptTokens && each.widthReached == each.shape.width;
        });
    found.prompt = thresholdOf(
        all, ofCase, [](const Attempt& each) { return each.promptTokens; },
        [&](const Attempt& each) {
            return each.shape.width == found.shape.width && each.widthReached == each.shape.width;
        });
    // One shorter prompt that stays the same may owe that to its words, and not to its length.
    std::set<std::int64_t> shorter;
    for (const Attempt& attempt : all)
        if (found.prompt && attempt.promptTokens && attempt.promptTokens < found.prompt->from)
            shorter.insert(*attempt.promptTokens);
    if (shorter.size() < 2)
        found.prompt.reset();
    std::optional<std::size_t> first;
    for (const Attempt& attempt : all)
        if (attempt.firstPosition)
            first = std::min(first.value_or(*attempt.firstPosition), *attempt.firstPosition);
    if (first >= LeastPositionThreshold && found.reproduced.count > 0)
        found.fromPosition = first;
}

/// If a shape did not reproduce, the search went back to a larger one. So the last that it tried is the case.
Attempts freshAttemptsOf(const std::string& cause, const Attempts& all) {
    // Starts cannot be made smaller, so nothing was chosen among them.
    if (const auto shown = std::find_if(all.rbegin(), all.rend(), std::mem_fn(&Attempt::differs));
        actsOncePerStart(cause))
        return shown == all.rend() ? Attempts() : attemptsAt(all, shown->shape);
    const auto last = std::find_if(all.rbegin(), all.rend(), [](auto& each) { return each.purpose == Purpose::Case; });
    return last == all.rend() ? Attempts() : attemptsAt(all, last->shape, Purpose::Case);
}

} // namespace

std::vector<MinimalCase> minimalCasesOf(const Recording& recording, const ArmFindings& control) {
    std::vector<MinimalCase> cases;
    for (const std::string& cause : control.causes) {
        const Attempts& all = control.attemptsUnder(cause);
        const Attempts fresh = freshAttemptsOf(cause, all);
        if (fresh.empty() || !control.canBeShrunk(cause))
            continue;
        MinimalCase& found = cases.emplace_back(MinimalCase{
            .cause = cause,
            .shape = fresh.front().shape,
            .promptTokens = fresh.front().promptTokens,
            .maxTokens = recording.study.maxTokensOf(recording.study.arms.front(), fresh.front().shape.prompt),
            .reproduced = shareThatDiffers(fresh)});
        if (const auto shown = std::ranges::find_if(fresh, &Attempt::differs); shown != fresh.end()) {
            found.example = shown->differing.front();
            // A probe may send a longer prompt than the one that it was given.
            if (const RecordedAnswer& baseline = recording.answers[found.example->a]; !baseline.variant.empty())
                found.promptTokens = baseline.counts.promptTokens;
        }
        findThresholds(all, fresh, found);
    }
    return cases;
}

} // namespace neartie
