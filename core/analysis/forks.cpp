#include "analysis/forks.h"

#include "base/clock.h"

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

constexpr std::size_t PairsACellForDrift = 8;
constexpr std::size_t PromptsForGrid = 8;
constexpr double FarMoreDriftFactor = 10;

/// How far rounding was seen to move an arm. A leak from another request is not rounding, so an arm with one gives no
/// figure. Nor is the jump at a fork, so only positions before it count.
std::optional<double> roundingDriftOf(const Recording& recording, const Findings& findings, const ArmFindings& arm) {
    if (std::ranges::count(arm.causes, probe::History) > 0)
        return std::nullopt;
    std::optional<double> largest;
    for (const Cell& cell : arm.cells) {
        std::size_t pairs = 0;
        for (const AnswerId id : cell.answers) {
            const AnswerFindings& answer = findings.answers[id];
            if (answer.baseline && answer.against.differs() && ++pairs <= PairsACellForDrift)
                largest =
                    std::max(largest, topDriftBefore(recording.payloadOf(*answer.baseline), recording.payloadOf(id),
                                                     answer.against.fork.value_or(SIZE_MAX)));
        }
    }
    return largest;
}

ArmForks judgeForksOfArm(const Recording& recording, Findings& findings, ArmId arm, const std::stop_token& stop) {
    ArmForks forks;
    std::map<std::pair<const Payload*, const Payload*>, ForkKind> judged;
    std::set<PromptId> prompts;
    std::set<PromptId> promptsThatFork;
    for (const AnswerId id : recording.answers.ids()) {
        throwIfStopped(stop);
        AnswerFindings& answer = findings.answers[id];
        if (!answer.baseline || recording.startOf(id).arm != arm)
            continue;
        const PromptId prompt = recording.answers[id].prompt;
        const Payload& baseline = recording.payloadOf(*answer.baseline);
        if (prompts.insert(prompt).second && !forks.gridStep && prompts.size() <= PromptsForGrid)
            forks.gridStep = gridStep(baseline);
        if (answer.against.fork || answer.against.firstChar)
            promptsThatFork.insert(prompt);
        if (!answer.against.fork)
            continue;
        const auto [known, added] = judged.try_emplace({&baseline, &recording.payloadOf(id)}, ForkKind::Unknown);
        if (added) {
            const ForkContext context{recording.study.samples(recording.armOf(id), prompt), findings.controlDrift};
            known->second = judgeFork(baseline, recording.payloadOf(id), context).value_or(ForkJudgement()).kind;
        }
        answer.forkKind = holdsDespite(known->second, unplannedDiscrepancies(recording, *answer.baseline, id))
                              ? known->second
                              : ForkKind::Unknown;
        ++forks.kinds[*answer.forkKind];
        forks.positions.push_back(*answer.against.fork);
    }
    std::ranges::sort(forks.positions);
    forks.prompts = {promptsThatFork.size(), prompts.size()};
    return forks;
}

} // namespace

std::vector<Discrepancy> unplannedDiscrepancies(const Recording& recording, AnswerId a, AnswerId b) {
    std::vector<Discrepancy> found = discrepanciesBetween(recording.answers[a], recording.answers[b]);
    if (recording.saved)
        return found;
    // Within a run, a probe changes the cache state on purpose, and two arms are meant to be different servers.
    const bool sameRequest = recording.startOf(a).arm == recording.startOf(b).arm &&
                             recording.answers[a].variant == recording.answers[b].variant;
    std::erase_if(found,
                  [&](const Discrepancy& each) { return !sameRequest || each.attribute == Attribute::ReusedTokens; });
    return found;
}

bool holdsDespite(ForkKind kind, const std::vector<Discrepancy>& discrepancies) {
    return std::ranges::all_of(discrepancies, [&](const Discrepancy& each) {
        return each.attribute == Attribute::ReusedTokens && kind != ForkKind::Suspicious;
    });
}

void judgeForks(const Recording& recording, Findings& findings, const std::stop_token& stop) {
    findings.controlDrift = roundingDriftOf(recording, findings, findings.arms[ControlArm]);
    const double ofControl = tallyOf(findings.arms[ControlArm].cells).maxDrift;
    for (const ArmId id : recording.study.armIds()) {
        ArmFindings& arm = findings.arms[id];
        arm.forks = judgeForksOfArm(recording, findings, id, stop);
        if (const auto suspicious = arm.forks.kinds.find(ForkKind::Suspicious); suspicious != arm.forks.kinds.end())
            arm.remarks.emplace_back(remark::SuspiciousForks{{suspicious->second, arm.forks.positions.size()}});
        if (const double drift = tallyOf(arm.cells).maxDrift;
            recording.study.arms[id].compare && ofControl > 0 && drift > FarMoreDriftFactor * ofControl)
            arm.remarks.emplace_back(remark::FarMoreDrift{drift, ofControl});
    }
}

} // namespace neartie
