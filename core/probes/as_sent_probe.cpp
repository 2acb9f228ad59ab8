// The user's workload, byte for byte. Its differences are the ones that the user meets, and other probes explain them.
#include "probes/as_sent_probe.h"

#include "model/workload.h"
#include "probes/probe.h"

#include <algorithm>

namespace neartie {
namespace {

/// Requests take turns at sharing a round from one repetition to the next. Copies fill a round that is short of them.
std::vector<std::vector<WorkloadRequest>> inGroupsOf(std::vector<WorkloadRequest> requests, std::size_t width,
                                                     int repetition) {
    std::rotate(requests.begin(), requests.begin() + repetition % std::ssize(requests), requests.end());
    std::vector<std::vector<WorkloadRequest>> groups;
    for (std::size_t index = 0; index < requests.size() || index % width != 0; ++index)
        (index % width == 0 ? groups.emplace_back() : groups.back())
            .push_back({requests[index % requests.size()].prompt});
    return groups;
}

std::vector<std::vector<WorkloadRequest>> inOwnGroups(const std::vector<WorkloadRequest>& requests, bool overlap) {
    std::vector<std::vector<WorkloadRequest>> groups;
    for (WorkloadRequest each : requests) {
        each.turn.at = overlap ? each.turn.at : 0;
        const bool joins = overlap && !groups.empty() && groups.back().front().turn.group == each.turn.group;
        (joins ? groups.back() : groups.emplace_back()).push_back(each);
    }
    return groups;
}

class AsSentProbe : public Probe {
public:
    AsSentProbe()
        : Probe({.name = probe::AsSent,
                 .words = {"Your requests, as they are",
                           "Sends your own requests unchanged: in their order, again, and under load.",
                           "something else in your requests"},
                 .role = Role::OnlyMeasures,
                 .listed = false,
                 .shownIfTried = true,
                 .needsPriming = false,
                 .acts = Acts::Never}) {}

    /// A lone request has no order, and a fixed plan sends it as it is under every other probe.
    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        const bool hasOrder = prompt == context.prompts.front() && hasVerbatimRequests(context.study) &&
                              requestsOf(context.study).size() + context.study.workload.calls.size() > 1;
        return hasOrder ? planWorkload(context, step::InOrder, repetition) : std::vector<PlannedRound>();
    }

    Observation observe(const ArmEvidence& evidence) const override {
        // Requests that sample are among them, since the user sees those change too.
        const AnswerIds sent =
            filtered(evidence.answers(), [&](AnswerId id) { return evidence.roundOf(id).probe == name(); });
        const Baseline alone =
            firstAmong(evidence, filtered(sent, [&](AnswerId id) { return evidence.roundOf(id).width == 1; }));
        const Baseline first = firstAmong(evidence, sent);
        const auto baseline = [&](AnswerId id) {
            return evidence.soloFor(id) ? evidence.soloFor(id) : alone(id) ? alone(id) : first(id);
        };
        return observeCells(evidence, cellsOf(evidence, name(), sent, baseline), {});
    }
};

} // namespace

std::vector<PlannedRound> planWorkload(const PlanContext& context, std::string_view step, int repetition,
                                       std::size_t mostRequests) {
    std::vector<WorkloadRequest> requests = requestsOf(context.study);
    const bool whole = requests.size() <= mostRequests;
    requests.resize(std::min(requests.size(), mostRequests));
    if (requests.empty())
        return {};
    const bool loaded = step == step::UnderLoad;
    const std::vector<Call>& calls = context.study.workload.calls;
    auto nextCall = loaded ? calls.end() : calls.begin();
    std::vector<PlannedRound> rounds;
    for (const auto& group : loaded ? inGroupsOf(requests, context.widestRound(), repetition)
                                    : inOwnGroups(requests, step == step::InOrder)) {
        PlannedRound& round =
            rounds.emplace_back(PlannedRound{probe::AsSent, std::string(step), group.front().prompt, repetition});
        for (const auto& [prompt, turn] : group)
            round.requests.push_back({.prompt = prompt, .delaySeconds = turn.at});
        while (nextCall != calls.end() && nextCall->group <= group.front().turn.group)
            round.callsBefore.push_back(*nextCall++);
    }
    if (whole)
        rounds.back().callsAfter.assign(nextCall, calls.end());
    return rounds;
}

const Probe& asSentProbe() {
    static const AsSentProbe probe;
    return probe;
}

} // namespace neartie
