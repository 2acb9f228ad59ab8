#include "analysis/findings.h"

#include "analysis/arm_comparison.h"
#include "analysis/arm_findings.h"
#include "analysis/decisions.h"
#include "analysis/forks.h"
#include "analysis/sweep_steps.h"
#include "analysis/trials.h"
#include "analysis/unlike_control.h"
#include "base/clock.h"

#include <algorithm>
#include <array>

namespace neartie {
namespace {

/// The arm with the worst verdict leads, unless a comparison with the control has a worse one still.
void chooseWhatLeads(Findings& findings) {
    findings.leadArm = worstArmOf(findings);
    const ArmFindings* arm = &findings.arms[*findings.leadArm];
    findings.clearestPair = arm->clearestPair;

    const auto compared = std::ranges::min_element(findings.comparisons, {}, &ArmComparison::verdict);
    if (compared != findings.comparisons.end()) {
        // Arms that differ from each other say more than a difference under a probe that only measures, and they are
        // what a study of quality asks about.
        const bool isTheQuestion = compared->verdict == Verdict::Differs &&
                                   (arm->probe(probe::Quality) != nullptr || arm->repeatsAloneWithNoSuspect());
        const bool worse = !compared->p && compared->verdict != Verdict::NoDifferenceSeen &&
                           (compared->verdict < arm->verdict || isTheQuestion);
        if (worse)
            findings.leadArm = compared->arm;
        if (worse || compared->p)
            findings.leadComparison = compared - findings.comparisons.begin();
        if ((worse || (compared->p && compared->verdict == Verdict::Differs)) && compared->clearestPair)
            findings.clearestPair = compared->clearestPair;
    }
    for (const ArmFindings& each : findings.arms)
        findings.clearestPair = findings.clearestPair ? findings.clearestPair : each.clearestPair;
}

/// The fork of these two answers, if a trace of them has the logprobs that their replies lack.
std::optional<ForkJudgement> forkAsTraced(const Recording& recording, const Findings& findings, AnswerId a,
                                          AnswerId b) {
    for (const TraceId id : findings.traces.ids()) {
        const auto& [ofA, ofB] = findings.traces[id].withTracedLogprobs;
        const auto has = [&](std::size_t side, AnswerId answer) {
            return recording.payloadOf(recording.traces[id].sides.at(side)).fingerprint() ==
                   recording.payloadOf(answer).fingerprint();
        };
        if (ofA && has(0, a) && has(1, b))
            return judgeFork(*ofA, *ofB, {});
        if (ofA && has(0, b) && has(1, a))
            return judgeFork(*ofB, *ofA, {});
    }
    return std::nullopt;
}

} // namespace

std::string_view nameOf(Noise noise) {
    constexpr std::array<std::string_view, 4> names{"unknown", "less", "alike", "more"};
    return names.at(static_cast<std::size_t>(noise));
}

std::string stateLetter(int state) {
    return (state >= 26 ? stateLetter(state / 26 - 1) : "") + static_cast<char>('a' + state % 26);
}

std::vector<std::reference_wrapper<const ArmFindings>> givenArmsOf(const Findings& findings) {
    std::vector<std::reference_wrapper<const ArmFindings>> given;
    for (const ArmFindings& arm : findings.arms)
        if (!arm.isTrial)
            given.emplace_back(arm);
    return given;
}

ArmId worstArmOf(const Findings& findings) {
    const auto order = [](const ArmFindings& arm) { return std::pair(arm.isTrial, arm.verdict); };
    return idAt<ArmId>(std::ranges::min_element(findings.arms, {}, order) - findings.arms.begin());
}

Verdict verdictAt(const Findings& findings, Gate gate) {
    // A file of saved replies has no probes, so nothing asked whether it repeats.
    const auto wasProbed = [](const ArmFindings& arm) { return !arm.probes.empty(); };
    const bool unasked = gate == Gate::MatchesControl
                             ? findings.comparisons.empty()
                             : gate == Gate::Repeats && std::ranges::none_of(findings.arms, wasProbed);
    const bool whole = findings.complete && (!findings.asSent || findings.asSent->isWhole());
    Verdict verdict = whole && !unasked ? Verdict::NoDifferenceSeen : Verdict::Inconclusive;
    for (const ArmFindings& arm : findings.arms)
        if (gate != Gate::MatchesControl && !arm.isTrial && wasProbed(arm))
            verdict = std::min(verdict, arm.verdict == Verdict::NotMeasured ? Verdict::Inconclusive : arm.verdict);
    for (const ArmComparison& comparison : findings.comparisons)
        if (gate != Gate::Repeats)
            verdict = std::min(verdict, comparison.verdict);
    return verdict;
}

Findings analyse(const Recording& recording, const std::stop_token& stop) {
    if (recording.saved)
        return analyseSavedRuns(recording);
    const States states = numberStates(recording);
    Findings findings{.complete = recording.status == Status::Finished};
    for (const std::optional<int>& state : states)
        findings.answers.push_back({state});
    if (recording.study.arms.empty())
        return findings;

    Comparer comparer(recording, stop);
    std::vector<ArmEvidence> evidence;
    evidence.reserve(recording.study.arms.size());
    for (const ArmId arm : recording.study.armIds())
        findings.arms.push_back(analyseArm(evidence.emplace_back(comparer, states, arm), findings.answers));
    findings.asSent = asSentOf(recording, findings.arms.front());
    findings.comparisons = compareArms(evidence);
    for (ArmComparison& each : findings.comparisons)
        compareBeyondSolos(recording, findings.arms[each.control], findings.arms[each.arm], each);
    findings.verdict = verdictAt(findings, Gate::Both);
    findings.sweep = sweepStepsOf(evidence, findings);
    judgeForks(recording, findings, stop);
    sumUpDecisions(recording, findings);
    chooseWhatLeads(findings);
    if (recording.study.investigation)
        findings.investigation = investigationOf(recording, findings.arms);
    findings.cure = bestCureOf(recording, findings);
    findings.advice = adviceOn(recording, findings);
    for (const TraceId id : recording.traces.ids()) {
        throwIfStopped(stop);
        findings.traces.push_back(analyseTrace(recording, recording.traces[id]));
        if (!findings.leadTrace || !findings.traces[*findings.leadTrace].origin)
            findings.leadTrace = id;
    }
    if (recording.map)
        findings.map = analyseMap(*recording.map);
    return findings;
}

std::optional<TraceId> traceWithOriginOf(const Findings& findings, const Pair& pair) {
    for (const TraceId id : findings.traces.ids())
        if (findings.traces[id].origin && findings.traces[id].answers == std::array{pair.a, pair.b})
            return id;
    return std::nullopt;
}

PairFindings analysePair(const Payload& a, const Payload& b, CompareOptions options, const ForkContext& context) {
    PairFindings pair{.kind = a.kind(), .comparison = compare(a, b, options), .drift = driftByPosition(a, b)};
    pair.experts = expertChangesBetween(a, b, pair.comparison.fork);
    if (traitsOf(pair.kind).hasInputs) {
        pair.vectors = differencesOfVectors(a, b);
        pair.order = orderOfVectors(a, b);
    } else if (pair.comparison.fork) {
        pair.fork = judgeFork(a, b, context);
        pair.labelAtFork = a.label(*pair.comparison.fork);
    }
    return pair;
}

PairFindings analysePair(const Recording& recording, const Findings& findings, AnswerId a, AnswerId b) {
    const auto sampled = [&](AnswerId id) {
        return recording.study.samples(recording.armOf(id), recording.answers[id].prompt);
    };
    PairFindings pair = analysePair(recording.payloadOf(a), recording.payloadOf(b), optionsBetween(recording, a, b),
                                    {sampled(a) || sampled(b), findings.controlDrift});
    pair.sameRequest = answerSameRequest(recording, a, b);
    if (!pair.sameRequest)
        pair.fork.reset();
    else if (pair.comparison.differs() && recording.roundOf(a).hasOtherItems() == recording.roundOf(b).hasOtherItems())
        pair.discrepancies = unplannedDiscrepancies(recording, a, b);
    const auto isDrafted = [&](AnswerId id) {
        const Payload& payload = recording.payloadOf(id);
        return recording.answers[id].counts.draftedTokens > 0 && pair.fork->position < payload.size() &&
               payload.chosen(pair.fork->position).logprob.missing();
    };
    if (pair.fork && pair.fork->kind != ForkKind::Sampled && (isDrafted(a) || isDrafted(b))) {
        pair.fork->kind = ForkKind::Unknown;
        pair.fork->reason = ForkReason::Drafted;
        if (const std::optional<ForkJudgement> traced = forkAsTraced(recording, findings, a, b))
            pair.fork = traced;
    } else if (pair.fork && !holdsDespite(pair.fork->kind, pair.discrepancies)) {
        pair.fork->kind = ForkKind::Unknown;
        pair.fork->reason = ForkReason::OtherConditions;
    }
    return pair;
}

} // namespace neartie
