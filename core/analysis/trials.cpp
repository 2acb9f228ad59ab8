#include "analysis/trials.h"

#include "analysis/timings.h"
#include "stats/statistics.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace neartie {
namespace {

// Many sets of switches are tried, and each that is no cure has this chance of passing.
constexpr double ChanceOfFalseCure = 0.01;

using TrialOutcome = TrialResult::Outcome;

/// A rare fault is no excuse: whatever its cause, it is a difference that the trial has.
bool isHiddenByAnother(const ArmFindings& arm, const ProbeFindings& probe) {
    return probe.status == FactorStatus::WithinNoise || std::ranges::any_of(probe.rivals, [&](const Rival& rival) {
               return rival.reason == Reason::ExplainedByOtherFactor ||
                      (rival.reason != Reason::MayBeChance && arm.differsUnder(rival.factor));
           });
}

TrialResult resultOf(const ProbeFindings& probe, const ArmFindings& arm, const ArmFindings& control) {
    const Attempts& attempts = arm.attemptsUnder(probe.name);
    TrialResult result{.differing = shareThatDiffers(attempts)};
    if (probe.differs()) {
        result.outcome = isHiddenByAnother(arm, probe) ? TrialOutcome::Unknown : TrialOutcome::Remains;
        return result;
    }
    // A switch that takes the logprobs away only hides a difference.
    const auto couldHaveDiffered = [&](const Attempt& attempt) {
        const auto differsAtThatGrade = [&](const Attempt& each) {
            return each.differs() && each.evidence <= attempt.evidence;
        };
        return attempt.sound &&
               (!control.differsUnder(probe.name) ||
                std::ranges::any_of(attemptsAt(control.attemptsUnder(probe.name), attempt.shape), differsAtThatGrade));
    };
    // A short trial may end before the clock moves on.
    const bool judged = probe.name != probe::Time && arm.failed == 0 && arm.failedStarts.empty() &&
                        probe.verdict != Verdict::Inconclusive;
    if (judged && result.differing.count == 0 && std::ranges::any_of(attempts, couldHaveDiffered))
        result.outcome = TrialOutcome::Gone;
    return result;
}

bool overlapped(const ArmFindings& arm) {
    return std::ranges::any_of(arm.cells, [](const Cell& cell) { return cell.widthReached > 1; });
}

bool isConfirmed(const Recording& recording, const std::vector<ArmFindings>& arms, const Trial& trial,
                 const Investigation& found) {
    std::set<StartId> starts;
    for (const Round& round : recording.rounds)
        if (const Start& start = recording.starts[round.start];
            start.arm == trial.arm && start.status == Status::Finished && round.block.starts_with(purpose::Confirm))
            starts.insert(round.start);
    const auto isGoneOftenEnough = [&](const std::string& factor) {
        // If the control itself has stopped differing, the lack of a difference is not owed to the switches.
        if (const auto own = std::ranges::find(found.cases, factor, &MinimalCase::cause);
            own != found.cases.end() && own->reproduced.count == 0)
            return false;
        const std::optional<Benchmark> benchmark = benchmarkOf(factor, arms.front(), found);
        return benchmark && attemptsAt(arms[trial.arm].attemptsUnder(factor), benchmark->shape,
                                       actsOncePerStart(factor) ? "" : purpose::Confirm)
                                    .size() >= attemptsToConfirm(benchmark->control);
    };
    return starts.size() >= StartsToConfirm && !trial.cures.empty() &&
           std::ranges::all_of(trial.cures, isGoneOftenEnough);
}

/// At the widest shape that both arms sent as copies at once, or else alone.
void measureSpeed(const Recording& recording, Trial& trial) {
    const std::map<Shape, double> ofControl = tokensPerSecondByShape(recording, ControlArm);
    for (const auto& [shape, rate] : tokensPerSecondByShape(recording, trial.arm)) {
        if (ofControl.contains(shape) && (!trial.speed || shape.width > trial.speedWidth)) {
            trial.speed = rate / ofControl.at(shape);
            trial.speedWidth = shape.width;
        }
    }
}

} // namespace

std::size_t attemptsToConfirm(Share seen) {
    const double rate = std::max(wilson(seen.count, seen.of).low, 1e-6);
    return static_cast<std::size_t>(std::ceil(std::log(ChanceOfFalseCure) / std::log1p(-rate)));
}

std::optional<Benchmark> benchmarkOf(const std::string& factor, const ArmFindings& control,
                                     const Investigation& found) {
    if (const auto own = std::ranges::find(found.cases, factor, &MinimalCase::cause);
        own != found.cases.end() && own->reproduced.count > 0)
        return Benchmark{own->shape, own->reproduced};
    std::map<Shape, Share> shares;
    for (const Attempt& attempt : control.attemptsUnder(factor))
        shares[attempt.shape].add(attempt.differs());
    std::optional<Benchmark> best;
    for (const auto& [shape, share] : shares)
        if (share.count > (best ? best->control.count : 0))
            best = {shape, share};
    return best;
}

Trial judgeTrial(const Recording& recording, const std::vector<ArmFindings>& arms, ArmId arm,
                 const Investigation& found) {
    const ArmFindings& control = arms.front();
    const ArmFindings& own = arms[arm];
    Trial trial{.arm = arm};
    for (const ProbeFindings& probe : own.everyProbe) {
        const TrialResult result = trial.byFactor[probe.name] = resultOf(probe, own, control);
        const bool toCure = std::ranges::count(found.toCure, probe.name) > 0;
        if (toCure && result.outcome == TrialOutcome::Gone)
            trial.cures.push_back(probe.name);
        else if (toCure || result.outcome == TrialOutcome::Remains)
            trial.remaining.push_back(probe.name);
    }
    // Two factors may each hide the other, and then neither is known to remain. But something does.
    if (trial.remaining.empty())
        for (const ProbeFindings& probe : own.everyProbe)
            if (probe.differs())
                trial.remaining.push_back(probe.name);
    trial.verdict = own.verdict == Verdict::Differs ? Verdict::Differs
                    : trial.curesAll()              ? Verdict::NoDifferenceSeen
                                                    : Verdict::Inconclusive;
    const bool triedWide = std::ranges::any_of(own.cells, [](const Cell& cell) { return cell.width > 1; });
    trial.serialises = triedWide && overlapped(control) && !overlapped(own);
    trial.confirmed = isConfirmed(recording, arms, trial, found);
    measureSpeed(recording, trial);
    return trial;
}

TrialRank rankOf(const Study& study, const Trial& trial) {
    return {-std::ssize(trial.cures), trial.remaining.size(), trial.serialises, study.arms[trial.arm].switches.size()};
}

} // namespace neartie
