#include "analysis/forks.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

constexpr std::size_t PairsACellForDrift = 8;
constexpr double FarMoreDrift = 10;

/// How far rounding was seen to move an arm. A leak is no rounding, and neither is the jump at a fork.
std::optional<double> roundingDriftOf(const Recording& recording, const Findings& findings, const ArmFindings& arm) {
    if (std::ranges::find(arm.causes, "history") != arm.causes.end())
        return std::nullopt;
    std::optional<double> largest;
    for (const Cell& cell : arm.cells) {
        std::size_t pairs = 0;
        for (const int id : cell.answers) {
            const AnswerFindings& marks = findings.answers[id];
            if (marks.baseline && marks.against.differs() && ++pairs <= PairsACellForDrift)
                largest =
                    std::max(largest, topDriftBefore(recording.payloadOf(*marks.baseline), recording.payloadOf(id),
                                                     marks.against.fork.value_or(SIZE_MAX)));
        }
    }
    return largest;
}

double largestDriftOf(const ArmFindings& arm) {
    double largest = 0;
    for (const Cell& cell : arm.cells)
        largest = std::max(largest, cell.maxDrift.value_or(0));
    return largest;
}

void judgeForksOfArm(const Recording& recording, Findings& findings, int index) {
    ArmFindings& arm = findings.arms[index];

    std::map<std::pair<const Payload*, const Payload*>, ForkKind> judged;
    std::set<int> prompts;
    std::set<int> promptsThatFork;
    for (int id = 0; id < std::ssize(recording.answers); ++id) {
        AnswerFindings& marks = findings.answers[id];
        if (!marks.baseline || recording.startOf(id).arm != index)
            continue;
        const Payload& baseline = recording.payloadOf(*marks.baseline);
        if (prompts.insert(recording.answers[id].prompt).second && !arm.gridStep && prompts.size() <= 8 &&
            !recording.study.decides())
            arm.gridStep = gridStep(baseline);
        if (marks.against.fork || marks.against.firstChar)
            promptsThatFork.insert(recording.answers[id].prompt);
        if (!marks.against.fork)
            continue;
        const auto [known, added] = judged.try_emplace({&baseline, &recording.payloadOf(id)}, ForkKind::Unknown);
        if (added) {
            const ForkContext context{
                recording.study.samples(recording.study.arms[index], recording.answers[id].prompt),
                findings.controlDrift};
            known->second = judgeFork(baseline, recording.payloadOf(id), context).value_or(ForkJudgement()).kind;
        }
        marks.forkKind = known->second;
        ++arm.forkKinds[known->second];
        arm.forkPositions.push_back(*marks.against.fork);
    }
    std::ranges::sort(arm.forkPositions);
    arm.promptsThatFork = {promptsThatFork.size(), prompts.size()};
}

} // namespace

void judgeForks(const Recording& recording, Findings& findings) {
    findings.controlDrift = roundingDriftOf(recording, findings, findings.arms.front());
    const double ofControl = largestDriftOf(findings.arms.front());
    for (int index = 0; index < std::ssize(findings.arms); ++index) {
        judgeForksOfArm(recording, findings, index);
        ArmFindings& arm = findings.arms[index];
        if (const std::size_t count =
                arm.forkKinds.contains(ForkKind::Suspicious) ? arm.forkKinds.at(ForkKind::Suspicious) : 0)
            arm.alerts.push_back(fmt::format("{} of {} {} suspicious: more than rounding explains.", grouped(count),
                                             counted(arm.forkPositions.size(), "fork"), count == 1 ? "is" : "are"));
        if (recording.study.arms[index].compare && ofControl > 0 && largestDriftOf(arm) > FarMoreDrift * ofControl)
            arm.alerts.push_back(fmt::format("This arm drifts by up to {}, far more than the control's {}.",
                                             figure(largestDriftOf(arm)), figure(ofControl)));
    }
}

} // namespace neartie
