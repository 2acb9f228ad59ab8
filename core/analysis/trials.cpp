#include "analysis/trials.h"

#include "analysis/timings.h"
#include "engines/engine.h"
#include "model/variations.h"
#include "stats/statistics.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace neartie {
namespace {

// Many sets of switches are tried, and each that is no cure has this chance of passing.
constexpr double ChanceOfFalseCure = 0.01;

using TrialOutcome = TrialResult::Outcome;

/// Whether noise or another factor can explain the difference. That it may be chance does not count.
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
    std::map<Shape, Grade> needed;
    for (const Attempt& each : control.attemptsUnder(probe.name))
        if (each.differs())
            needed[each.shape] = std::min(needed.try_emplace(each.shape, each.evidence).first->second, each.evidence);
    std::set<Shape> met;
    for (const Attempt& each : attempts)
        if (each.sound && (needed.empty() || (needed.contains(each.shape) && each.evidence >= needed[each.shape])))
            met.insert(each.shape);
    // A trial is sent only the smallest case at first. An arm of the study was sent all that the control was.
    const bool couldHaveDiffered = !met.empty() && (arm.isTrial || met.size() >= needed.size());
    // A short trial may end before the clock moves on.
    const bool judged = probe.name != probe::Time && arm.failed == 0 && arm.failedStarts.empty() &&
                        probe.verdict != Verdict::Inconclusive;
    if (judged && result.differing.count == 0 && couldHaveDiffered)
        result.outcome = TrialOutcome::Gone;
    return result;
}

bool overlapped(const ArmFindings& arm) {
    return std::ranges::any_of(arm.cells, [](const Cell& cell) { return cell.widthReached > 1; });
}

std::size_t startsThatConfirm(const Recording& recording, ArmId arm) {
    std::set<StartId> starts;
    for (const Round& round : recording.rounds)
        if (const Start& start = recording.starts[round.start];
            start.arm == arm && start.status == Status::Finished && round.aim.purpose == Purpose::Confirm)
            starts.insert(round.start);
    return starts.size();
}

/// A switch may bring out a fault that the control does not have, or that another one hid there.
bool hadEveryProbeOfControl(const ArmFindings& arm, const ArmFindings& control) {
    return std::ranges::all_of(control.probes, [&](const ProbeFindings& probe) {
        return !probe.testsFactor || actsOncePerStart(probe.name) || control.attemptsUnder(probe.name).empty() ||
               !arm.attemptsUnder(probe.name).empty();
    });
}

void judgeConfirmation(const Recording& recording, const std::vector<ArmFindings>& arms, const Investigation& found,
                       Trial& trial) {
    const ArmFindings& control = arms.front();
    const ArmFindings& own = arms[trial.arm];
    trial.freshStarts = startsThatConfirm(recording, trial.arm);
    trial.confirmed =
        trial.freshStarts >= StartsToConfirm && !trial.cures.empty() && hadEveryProbeOfControl(own, control);
    for (const std::string& factor : trial.cures) {
        const std::optional<CureTarget> target = cureTargetOf(factor, control, found);
        const std::optional<Shape> first = firstDifferingShape(factor, control);
        const std::size_t fresh = target ? attemptsAt(own.attemptsUnder(factor), target->shape,
                                                      actsOncePerStart(factor) ? Purpose::None : Purpose::Confirm)
                                               .size()
                                         : 0;
        trial.freshAttempts += fresh;
        // If the control itself has stopped differing, the lack of a difference is not owed to the switches.
        trial.confirmed = trial.confirmed && target && fresh >= attemptsToConfirm(target->control) &&
                          !found.failedToReproduce(factor) &&
                          (!first || !attemptsAt(own.attemptsUnder(factor), *first).empty());
    }
}

/// At the widest shape that both arms sent often enough. A ratio is given only if every round of one arm was faster
/// than every round of the other, which chance would seldom do.
void measureSpeed(const Recording& recording, Trial& trial) {
    std::map<Shape, Spread> ofControl = tokensPerSecondByShape(recording, ControlArm);
    for (const auto& [shape, own] : tokensPerSecondByShape(recording, trial.arm)) {
        const Spread& other = ofControl[shape];
        if (other.count == 0 || smallestP(own.count, other.count) > Significance || shape.width < trial.speedWidth)
            continue;
        trial.speed =
            own.most < other.least || own.least > other.most ? std::optional(own.median / other.median) : std::nullopt;
        trial.speedWidth = shape.width;
    }
}

void noteWhatIsGivenUp(const Recording& recording, const ArmFindings& control, const ArmFindings& own, Trial& trial) {
    const bool triedWide = std::ranges::any_of(own.cells, [](const Cell& cell) { return cell.width > 1; });
    const Engine* engine = findEngine(own.engine);
    const bool hasOneRowAStep = engine != nullptr && !engine->unbatchingSwitch.empty() &&
                                hasSwitch(recording.study.arms[trial.arm], engine->unbatchingSwitch);
    // On a very fast server, answers that took turns can seem to overlap.
    const bool hasOneSlot = numberInFact(recording, trial.arm, SlotsFact) == 1;
    trial.keepsBatch = overlapped(own) && !hasOneRowAStep && !hasOneSlot;
    trial.serialises = triedWide && overlapped(control) && !trial.keepsBatch;
    if (const ProbeFindings* cache = control.probe(probe::Cache);
        cache != nullptr && cache->condition.witness == Witness::Shown)
        trial.keepsCache = own.probe(probe::Cache)->condition.witness;
    const std::optional<int> context = numberInFact(recording, trial.arm, ContextFact);
    trial.lessContext = context && context < numberInFact(recording, ControlArm, ContextFact);
    measureSpeed(recording, trial);
}

} // namespace

std::size_t attemptsToConfirm(Share seen) {
    const double rate = std::max(wilson(seen.count, seen.of).low, 1e-6);
    return static_cast<std::size_t>(std::ceil(std::log(ChanceOfFalseCure) / std::log1p(-rate)));
}

std::optional<CureTarget> cureTargetOf(const std::string& factor, const ArmFindings& control,
                                       const Investigation& found) {
    if (const auto own = std::ranges::find(found.cases, factor, &MinimalCase::cause);
        own != found.cases.end() && own->reproduced.count > 0)
        return CureTarget{own->shape, own->reproduced};
    std::map<Shape, Share> shares;
    for (const Attempt& attempt : control.attemptsUnder(factor))
        shares[attempt.shape].add(attempt.differs());
    std::optional<CureTarget> best;
    for (const auto& [shape, share] : shares)
        if (share.count > (best ? best->control.count : 0))
            best = {shape, share};
    return best;
}

std::optional<Shape> firstDifferingShape(std::string_view factor, const ArmFindings& control) {
    const Attempts& attempts = control.attemptsUnder(factor);
    const auto first = std::ranges::find_if(attempts, &Attempt::differs);
    return first == attempts.end() || actsOncePerStart(factor) ? std::nullopt : std::optional(first->shape);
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
    judgeConfirmation(recording, arms, found, trial);
    noteWhatIsGivenUp(recording, control, own, trial);
    return trial;
}

TrialRank rankOf(const Study& study, const Trial& trial) {
    return {-std::ssize(trial.cures), trial.remaining.size(), trial.serialises, trial.keepsCache == Witness::Refuted,
            study.arms[trial.arm].switches.size()};
}

std::optional<std::size_t> bestOf(const Study& study, const std::vector<Trial>& trials, bool mustKeepBatch) {
    const auto rank = [&](std::size_t index) {
        return std::pair(!trials[index].confirmed, rankOf(study, trials[index]));
    };
    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < trials.size(); ++index)
        if (!trials[index].cures.empty() && !(mustKeepBatch && trials[index].serialises) &&
            (!best || rank(index) < rank(*best)))
            best = index;
    return best;
}

std::optional<Trial> bestCureOf(const Recording& recording, const Findings& findings) {
    if (findings.investigation && findings.investigation->cure)
        return findings.investigation->trials[*findings.investigation->cure];
    const Investigation found{.toCure = findings.arms.front().causes};
    std::vector<Trial> trials;
    for (const ArmId arm : recording.study.armIds())
        if (arm != ControlArm && !found.toCure.empty() && !findings.arms[arm].isTrial)
            trials.push_back(judgeTrial(recording, findings.arms, arm, found));
    const std::optional<std::size_t> best = bestOf(recording.study, trials, false);
    return best ? std::optional(trials[*best]) : std::nullopt;
}

} // namespace neartie
