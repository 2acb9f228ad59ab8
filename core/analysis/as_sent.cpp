#include "analysis/as_sent.h"

#include "analysis/findings.h"
#include "model/workload.h"

#include <algorithm>

namespace neartie {
namespace {

/// A request may stand at several places of the workload. This gives how many of them one pass reached.
std::map<PromptId, std::size_t> placesReached(const Recording& recording) {
    std::map<std::tuple<PromptId, StartId, int>, std::size_t> byPass;
    std::map<PromptId, std::size_t> most;
    for (const RecordedAnswer& answer : recording.answers)
        if (const Round& round = recording.rounds[answer.round];
            round.probe == probe::AsSent && round.step == step::InOrder &&
            recording.starts[round.start].arm == ControlArm && answer.whole())
            most[answer.prompt] =
                std::max(most[answer.prompt], ++byPass[{answer.prompt, round.start, round.repetition}]);
    return most;
}

/// A fixed plan sends a lone request under its other probes only.
std::vector<Pair> pairsAsSent(const Recording& recording, const ArmFindings& control) {
    const bool hasOwnRounds = std::ranges::count(control.cells, probe::AsSent, &Cell::probe) > 0;
    std::map<AnswerId, Pair> pairs;
    for (const Cell& cell : control.cells)
        for (const Pair& pair : cell.compared)
            if (pair.a != pair.b && (hasOwnRounds ? cell.probe == probe::AsSent
                                                  : recording.study.prompts[cell.prompt].isSentAsItIs() &&
                                                        recording.answers[pair.b].variant.empty() &&
                                                        recording.roundOf(pair.b).step != step::Priming))
                pairs.try_emplace(pair.b, pair);
    std::vector<Pair> list;
    std::ranges::transform(pairs, std::back_inserter(list), [](const auto& each) { return each.second; });
    return list;
}

} // namespace

std::optional<AsSent> asSentOf(const Recording& recording, const ArmFindings& control) {
    const Study& study = recording.study;
    const bool investigated = study.investigation && hasWorkload(study) && recording.versions.method >= 3;
    if (recording.merged && !study.workload.leftOut.empty())
        return AsSent{.leftOut = study.workload.leftOut};
    if (recording.merged || (!investigated && !hasVerbatimRequests(study) && study.workload.leftOut.empty()))
        return std::nullopt;

    AsSent sent{.leftOut = study.workload.leftOut};
    for (const Start& start : recording.starts)
        for (const Fact& fact : start.facts)
            if (fact.name == CallFailedFact && start.arm == ControlArm &&
                std::ranges::count(sent.failedCalls, fact.value) == 0)
                sent.failedCalls.push_back(fact.value);

    Comparer compare(recording);
    const std::vector<Pair> pairs = pairsAsSent(recording, control);
    for (const Pair& pair : pairs)
        sent.largestChange = std::max(sent.largestChange, compare(pair.a, pair.b).change());
    std::map<PromptId, bool> changed;
    for (const Pair& pair : pairs) {
        const Comparison& against = compare(pair.a, pair.b);
        if (!recording.answers[pair.b].whole() && !against.differs())
            continue;
        const bool counts = sent.byText() ? against.firstChar.has_value() : against.differs();
        (recording.roundOf(pair.b).width > 1 ? sent.together : sent.alone).add(counts);
        changed[recording.answers[pair.b].prompt] |= counts;
    }

    std::map<PromptId, int> widths;
    for (const Cell& cell : control.cells)
        widths[cell.prompt] = std::max(widths[cell.prompt], cell.widthReached.value_or(1));
    std::map<PromptId, std::size_t> reached = placesReached(recording);
    std::map<PromptId, std::size_t> places;
    for (const auto& [prompt, turn] : requestsOf(study)) {
        const bool wasReached = ++places[prompt] <= std::max<std::size_t>(reached[prompt], 1);
        const auto found = wasReached ? changed.find(prompt) : changed.end();
        ++(found == changed.end() ? sent.notCompared : sent.requests);
        if (found == changed.end())
            continue;
        if (found->second)
            sent.changedRequests.push_back(turn.number);
        sent.width = std::min(sent.width.value_or(widths[prompt]), widths[prompt]);
    }
    std::ranges::sort(sent.changedRequests);
    return sent;
}

} // namespace neartie
