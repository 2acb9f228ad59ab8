#include "analysis/findings.h"

#include "analysis/arm_comparison.h"
#include "analysis/decisions.h"
#include "analysis/forks.h"
#include "analysis/noise_floor.h"
#include "analysis/sweep_steps.h"
#include "analysis/timings.h"
#include "analysis/wording.h"
#include "base/text.h"
#include "engines/engine.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

namespace neartie {
namespace {

std::vector<AnswerFindings> numberStates(const Recording& recording) {
    std::vector<AnswerFindings> marks(recording.answers.size());
    AnswerIds ids;
    for (int id = 0; id < std::ssize(recording.answers); ++id)
        if (recording.answers[id].whole() && !recording.answers[id].background)
            ids.push_back(id);
    std::ranges::stable_sort(ids, {}, [&](int id) {
        return std::pair(recording.roundOf(id).step != step::Opening, recording.startOf(id).arm);
    });
    std::map<std::pair<int, std::string_view>, std::map<Digest, int>> states;
    for (const int id : ids) {
        auto& known = states[{recording.answers[id].prompt, recording.answers[id].variant}];
        marks[id].state = known.try_emplace(recording.payloadOf(id).fingerprint(), known.size()).first->second;
    }
    return marks;
}

Judgements judgeProbes(ArmEvidence& evidence) {
    const PlanContext context{evidence.study(), evidence.arm(), evidence.capabilities(), evidence.recording().seed};
    const std::vector<const Probe*> chosen = probesOf(evidence.study());
    Judgements judgements;
    for (const Probe* probe : chosen) {
        Judgement judgement;
        if (const std::optional<std::string> obstacle = probe->obstacle(context))
            judgement.findings = {.name = std::string(probe->name()), .summary = *obstacle};
        else
            judgement = probe->judge(evidence);
        judgements.emplace(probe->name(), std::move(judgement));
    }
    testAgainstNoiseFloor(evidence, judgements);
    // Last first: whether `history` and `neighbours` stand decides what `width` and the first answers may be owed to.
    for (auto probe = chosen.rbegin(); probe != chosen.rend(); ++probe)
        (*probe)->reconcile(evidence, judgements.find((*probe)->name())->second, judgements);
    return judgements;
}

void addOnce(std::vector<std::string>& list, const std::string& item) {
    if (std::ranges::find(list, item) == list.end())
        list.push_back(item);
}

void describeStarts(const Recording& recording, int index, ArmFindings& arm) {
    for (const Start& start : recording.starts) {
        if (start.arm != index)
            continue;
        if (!start.engine.empty()) {
            arm.engine = start.engine;
            ++arm.starts;
        }
        for (const std::string& note : start.notes)
            addOnce(arm.notes, note);
        const bool madeGood = std::ranges::any_of(recording.starts, [&](const Start& other) {
            return other.arm == index && other.pass == start.pass && other.status == Status::Finished;
        });
        if (!start.error.empty())
            addOnce(madeGood ? arm.notes : arm.errors,
                    madeGood ? "Before it was resumed: " + start.error : start.error);
    }
}

void countAnswers(const Recording& recording, int index, ArmFindings& arm) {
    for (int id = 0; id < std::ssize(recording.answers); ++id) {
        const RecordedAnswer& answer = recording.answers[id];
        if (recording.startOf(id).arm != index || !isCounted(recording, id) || answer.background)
            continue;
        ++arm.answers;
        arm.failed += answer.failed() ? 1 : 0;
        if (answer.whole())
            arm.evidence = std::min(arm.evidence.value_or(Grade::Bits), answer.payload->grade());
    }
}

Verdict verdictOfArm(const Recording& recording, const ArmFindings& arm) {
    Verdict verdict = Verdict::NotMeasured;
    for (const ProbeFindings& probe : arm.probes)
        verdict = std::min(verdict, probe.verdict);
    // A merged study lists the probes of both its recordings.
    const bool askedInVain =
        !recording.merged && std::ranges::any_of(recording.study.probes, [&](const std::string& name) {
            return arm.probe(name) == nullptr || arm.probe(name)->verdict == Verdict::NotMeasured;
        });
    // One that only measures is there because the study has settings for it.
    const bool setUpInVain = !recording.merged && std::ranges::any_of(arm.probes, [](const ProbeFindings& probe) {
        return probe.verdict == Verdict::NotMeasured && findProbe(probe.name)->factor().empty();
    });
    return verdict == Verdict::NoDifferenceSeen && (askedInVain || setUpInVain || !arm.errors.empty())
               ? Verdict::Inconclusive
               : verdict;
}

ArmFindings analyseArm(ArmEvidence& evidence) {
    const Recording& recording = evidence.recording();
    ArmFindings arm{.name = evidence.arm().name};
    describeStarts(recording, evidence.index(), arm);
    countAnswers(recording, evidence.index(), arm);
    Judgements judgements = judgeProbes(evidence);
    std::vector<std::optional<Pair>> pairs;
    std::vector<std::optional<Pair>> pairsOfCauses;
    for (const Probe* probe : probesOf(recording.study)) {
        Judgement& judgement = judgements.find(probe->name())->second;
        if (judgement.isCause())
            arm.causes.emplace_back(probe->name());
        if (judgement.findings.status == FactorStatus::Suspect)
            addOnce(arm.suspects, judgement.findings.name);
        for (const std::string& factor : judgement.confounds)
            addOnce(arm.suspects, factor);
        for (const std::string& note : judgement.notes)
            addOnce(arm.notes, note);
        for (const std::string& alert : judgement.alerts)
            addOnce(arm.alerts, alert);
        if (judgement.forced)
            arm.forced = judgement.forced;
        (judgement.isCause() ? pairsOfCauses : pairs).push_back(judgement.findings.clearestPair);
        std::ranges::move(judgement.cells, std::back_inserter(arm.cells));
        if (probe->listed())
            arm.probes.push_back(judgement.findings);
    }
    for (const std::string& cause : arm.causes)
        std::erase(arm.suspects, cause);
    // A cause's pair comes first, unless only another changes the text.
    const std::optional<Pair> ofCause = clearestOf(evidence, pairsOfCauses);
    pairs.push_back(ofCause);
    const auto changesText = [&](const std::optional<Pair>& pair) {
        return pair && evidence.compare(pair->a, pair->b).firstChar;
    };
    const std::optional<Pair> ofAny = clearestOf(evidence, pairs);
    arm.clearestPair =
        ofCause && (changesText(ofCause) || !changesText(ofAny) || evidence.hasSamplingRequest()) ? ofCause : ofAny;
    arm.verdict = verdictOfArm(recording, arm);
    arm.timings = timingsOf(evidence);
    arm.requestSamples = evidence.hasSamplingRequest();
    return arm;
}

std::string describeIncomplete(const Recording& recording) {
    if (recording.status == Status::Failed)
        return "A start failed, so part of the study was not measured. Mend it, then resume.";
    if (!recording.error.empty())
        return recording.error;
    return recording.status == Status::Stopped ? "The run was stopped early. Resume it to measure the rest."
                                               : "The run has not ended, or it crashed. What it had measured is here.";
}

} // namespace

std::string_view nameOf(Verdict verdict) {
    constexpr std::array<std::string_view, 4> names{"differs", "inconclusive", "no-difference-seen", "not-measured"};
    return names.at(static_cast<std::size_t>(verdict));
}

std::string_view nameOf(FactorStatus standing) {
    constexpr std::array<std::string_view, 5> names{"unknown", "ruled-out", "within-noise", "suspect", "cause"};
    return names.at(static_cast<std::size_t>(standing));
}

std::string_view nameOf(Noise noise) {
    constexpr std::array<std::string_view, 4> names{"unknown", "less", "alike", "more"};
    return names.at(static_cast<std::size_t>(noise));
}

std::string stateLetter(int state) {
    return (state >= 26 ? stateLetter(state / 26 - 1) : "") + static_cast<char>('a' + state % 26);
}

const ProbeFindings* ArmFindings::probe(std::string_view probeName) const {
    const auto found = std::ranges::find(probes, probeName, &ProbeFindings::name);
    return found == probes.end() ? nullptr : &*found;
}

Verdict verdictAt(const Findings& findings, Gate gate) {
    const bool unasked = gate == Gate::MatchesControl && findings.comparisons.empty();
    Verdict verdict = findings.complete && !unasked ? Verdict::NoDifferenceSeen : Verdict::Inconclusive;
    for (const ArmFindings& arm : findings.arms)
        if (gate != Gate::MatchesControl)
            verdict = std::min(verdict, arm.verdict == Verdict::NotMeasured ? Verdict::Inconclusive : arm.verdict);
    for (const ArmComparison& comparison : findings.comparisons)
        if (gate != Gate::Repeats)
            verdict = std::min(verdict, comparison.verdict);
    return verdict;
}

Findings analyse(const Recording& recording) {
    Findings findings{.complete = recording.status == Status::Finished, .answers = numberStates(recording)};
    if (recording.study.arms.empty())
        return findings;
    Comparer comparer;
    std::vector<ArmEvidence> evidence;
    evidence.reserve(recording.study.arms.size());
    for (int arm = 0; arm < std::ssize(recording.study.arms); ++arm)
        findings.arms.push_back(analyseArm(evidence.emplace_back(recording, arm, findings.answers, comparer)));
    findings.comparisons = compareArms(evidence);
    findings.verdict = verdictAt(findings, Gate::Both);
    findings.sweep = sweepStepsOf(evidence, findings);
    findings.sweepSummary = describeSweep(recording.study, findings.sweep);
    judgeForks(recording, findings);
    if (recording.study.decides())
        sumUpDecisions(recording, findings);
    for (int index = 0; index < std::ssize(findings.arms); ++index) {
        describeArm(recording, index, findings.arms[index]);
        if (const Engine* engine = findEngine(findings.arms[index].engine); engine && !engine->disclaimer.empty())
            addOnce(findings.notes, engine->disclaimer);
    }
    if (!findings.complete)
        findings.notes.push_back(describeIncomplete(recording));
    else if (!recording.error.empty())
        findings.notes.push_back(recording.error);
    describeRun(recording, findings);
    for (const ArmFindings& arm : findings.arms)
        findings.clearestPair = findings.clearestPair ? findings.clearestPair : arm.clearestPair;
    return findings;
}

} // namespace neartie
