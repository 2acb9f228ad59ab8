#include "analysis/arm_findings.h"

#include "analysis/arm_remarks.h"
#include "analysis/chance.h"
#include "analysis/coverage.h"
#include "analysis/noise_floor.h"
#include "analysis/remedies.h"
#include "analysis/timings.h"
#include "probes/probe.h"

#include <algorithm>

namespace neartie {
namespace {

/// A difference always counts. So one that a probe set aside comes back if the probe that should show it does not.
void countWhatWasSetAside(ArmObservations& seen) {
    std::vector<Observation*> unexplained;
    for (auto& [name, own] : seen.byProbe)
        if (own.setAside && !own.differs() && !seen.of(own.setAside->factor).differs())
            unexplained.push_back(&own);
    for (Observation* own : unexplained) {
        static_cast<Measurement&>(*own) = own->setAside->measurement;
        own->cells = own->setAside->cells;
        own->clues.merge(own->setAside->clues);
    }
}

/// Where the clock or several backends are at work, they may account for all that another probe saw.
void noteWhatIsExplained(const ArmEvidence& evidence, ArmObservations& seen) {
    for (auto& [name, own] : seen.byProbe) {
        std::vector<Pair> differing = own.underFactor.empty() ? differingIn(own.cells) : own.underFactor;
        std::erase_if(differing, [&](const Pair& pair) { return !evidence.compare(pair.a, pair.b).differs(); });
        if (differing.empty())
            differing = differingIn(own.cells);
        if (!own.mayExplain && !differing.empty() &&
            std::ranges::all_of(differing, [&](const Pair& pair) { return seen.isExplained(pair); }))
            own.clues.insert(Clue::ExplainedByOtherFactor);
    }
}

/// If a gateway replays replies, the agreement of the rest may only be that of its cache.
void doubtAgreementBehindACache(ArmObservations& seen) {
    for (auto& [name, own] : seen.byProbe) {
        if (!own.differs() && (!own.cells.empty() || own.obstacle == Obstacle::NoAnswersYet)) {
            own.verdict = Verdict::Inconclusive;
            own.obstacle = Obstacle::Replayed;
            own.condition = {};
        }
    }
}

/// An unlisted probe has no row in the results, so a worse verdict of its own shows under `repeat`. A difference does
/// not if the probe of a rival factor saw one too, because that probe's row already shows it.
void countUnderRepeat(const ArmObservations& seen, const ProbeFindings& unlisted, ArmFindings& arm) {
    ProbeFindings& repeat = *std::ranges::find(arm.probes, probe::Repeat, &ProbeFindings::name);
    const bool shownElsewhere = std::ranges::any_of(unlisted.rivals, [&](const Rival& rival) {
        return seen.of(rival.factor).differs() && rival.factor != probe::Form;
    });
    const Verdict verdict = !shownElsewhere         ? unlisted.verdict
                            : unlisted.firstFailure ? Verdict::Inconclusive
                                                    : Verdict::NotMeasured;
    if (verdict >= std::min(repeat.verdict, Verdict::NoDifferenceSeen))
        return;
    repeat.verdict = verdict;
    repeat.status = FactorStatus::Unknown;
    repeat.clearestPair = unlisted.clearestPair;
    arm.shownUnderRepeat = unlisted;
}

void listCausesAndSuspects(const std::vector<ProbeFindings>& probes, ArmFindings& arm) {
    for (const ProbeFindings& probe : probes)
        if (probe.status == FactorStatus::Cause)
            arm.causes.push_back(probe.name);
    const auto suspect = [&](const std::string& factor) {
        if (!factor.empty() && std::ranges::count(arm.causes, factor) + std::ranges::count(arm.suspects, factor) == 0)
            arm.suspects.push_back(factor);
    };
    for (const ProbeFindings& probe : probes) {
        if (probe.status == FactorStatus::Suspect)
            suspect(probe.name);
        for (const Rival& rival : probe.rivals)
            suspect(rival.factor);
    }
    // A factor that may explain another probe's differences is not ruled out by its own answers agreeing.
    for (ProbeFindings& probe : arm.everyProbe)
        if (probe.status == FactorStatus::RuledOut && std::ranges::count(arm.suspects, probe.name) > 0)
            probe.status = FactorStatus::Unknown;
}

/// A cause's pair is preferred, unless only another pair changes the text.
std::optional<Pair> clearestPairOf(const ArmEvidence& evidence, const std::vector<ProbeFindings>& probes) {
    std::vector<std::optional<Pair>> ofCauses;
    std::vector<std::optional<Pair>> ofOthers;
    for (const ProbeFindings& probe : probes)
        (probe.status == FactorStatus::Cause ? ofCauses : ofOthers).push_back(probe.clearestPair);
    const std::optional<Pair> ofCause = ofOthers.emplace_back(evidence.comparer().clearestOf(ofCauses));
    const std::optional<Pair> ofAny = evidence.comparer().clearestOf(ofOthers);
    const auto changesText = [&](const std::optional<Pair>& pair) {
        return pair && evidence.compare(pair->a, pair->b).firstChar;
    };
    return ofCause && (changesText(ofCause) || !changesText(ofAny) || evidence.hasSampledRequest()) ? ofCause : ofAny;
}

/// An answer that several probes compare keeps the baseline of the first.
void noteBaselines(const ArmEvidence& evidence, const Cells& cells, IdVector<AnswerId, AnswerFindings>& answers) {
    for (const Cell& cell : cells) {
        for (const Pair& pair : cell.compared) {
            if (!answers[pair.b].baseline) {
                answers[pair.b].baseline = pair.a;
                answers[pair.b].against = evidence.compare(pair.a, pair.b);
            }
        }
    }
}

void countStartsAndAnswers(const ArmEvidence& evidence, ArmFindings& arm) {
    const auto& starts = evidence.recording().starts;
    for (const StartId id : starts.ids()) {
        const Start& start = starts[id];
        if (start.arm != evidence.id())
            continue;
        if (start.metServer()) {
            arm.engine = start.engine;
            ++arm.starts;
        }
        if (!start.error.empty() && !wasMadeGood(evidence.recording(), start))
            arm.failedStarts.push_back(id);
    }
    for (const AnswerId id : evidence.answers()) {
        const RecordedAnswer& answer = evidence.answer(id);
        if (answer.background)
            continue;
        ++arm.answers;
        arm.failed += answer.failed() ? 1 : 0;
        // Neartie's own plain requests go without logprobs on purpose.
        const std::optional<AnswerLength>& length = evidence.study().prompts[answer.prompt].length;
        if (answer.whole() && !evidence.roundOf(id).hasOtherForm() && !(length && length->plain))
            arm.evidence = std::min(arm.evidence.value_or(Grade::Bits), answer.payload->grade());
    }
}

/// An arm cannot pass if a start failed, or if something that the study asks for was not measured. A default probe that
/// does not apply is not such a thing.
Verdict verdictOfArm(const Recording& recording, const ArmFindings& arm) {
    Verdict verdict = Verdict::NotMeasured;
    bool unmeasured = std::ranges::any_of(recording.study.probes,
                                          [&](const std::string& name) { return arm.probe(name) == nullptr; });
    for (const ProbeFindings& probe : arm.probes) {
        verdict = std::min(verdict, probe.verdict);
        // A probe that only measures is in a study only on request.
        const bool asked = !probe.testsFactor || std::ranges::count(recording.study.probes, probe.name) > 0;
        // Where tokens cannot be forced, quality is measured on the solo answers.
        const bool hasStandIn = probe.name == probe::Quality && probe.obstacle == Obstacle::CannotForce;
        unmeasured = unmeasured || (asked && !hasStandIn && probe.verdict == Verdict::NotMeasured);
    }
    // A merged study lists the probes of both its recordings, so each arm may lack some.
    const bool open = (unmeasured && !recording.merged) || !arm.failedStarts.empty();
    return verdict == Verdict::NoDifferenceSeen && open ? Verdict::Inconclusive : verdict;
}

ProbeFindings findingsOf(const Probe& probe, const ArmObservations& seen) {
    const Observation& own = seen.of(probe.name());
    const Attribution attribution =
        probe.testsFactor() || !own.differs() ? Attributor(seen).attribute(probe.name()) : Attribution();
    const auto p = seen.p.find(probe.name());
    return {own, attribution, std::string(probe.name()), probe.testsFactor(),
            p == seen.p.end() ? std::nullopt : std::optional(p->second)};
}

} // namespace

const ProbeFindings* ArmFindings::probe(std::string_view probeName) const {
    const auto found = std::ranges::find(probes, probeName, &ProbeFindings::name);
    return found == probes.end() ? nullptr : &*found;
}

bool ArmFindings::hasRemark(remark::Simple wanted) const {
    return std::ranges::any_of(remarks, [&](const Remark& each) {
        const auto* simple = std::get_if<remark::Simple>(&each);
        return simple != nullptr && *simple == wanted;
    });
}

bool ArmFindings::hasRival(Reason reason) const {
    return std::ranges::any_of(everyProbe, [&](const ProbeFindings& each) {
        return std::ranges::count(each.rivals, reason, &Rival::reason) > 0;
    });
}

bool ArmFindings::differsUnder(std::string_view factor) const {
    return std::ranges::any_of(everyProbe,
                               [&](const ProbeFindings& each) { return each.name == factor && each.differs(); });
}

const Attempts& ArmFindings::attemptsUnder(std::string_view factor) const {
    static const Attempts none;
    const auto found = attempts.find(probeThatShows(factor));
    return found == attempts.end() ? none : found->second;
}

bool ArmFindings::repeatsAloneWithNoSuspect() const {
    return causes.empty() && suspects.empty() &&
           std::ranges::none_of(probes, [](const ProbeFindings& each) { return each.testsFactor && each.differs(); });
}

const LogprobMismatch* ArmFindings::prefill() const {
    const ProbeFindings* found = probe(probe::Prefill);
    const auto* mismatch = found != nullptr ? findRemark<remark::PrefillMismatch>(found->details) : nullptr;
    return mismatch != nullptr ? &mismatch->figures : nullptr;
}

bool ArmFindings::canBeShrunk(std::string_view factor) const {
    // A pasted request that draws its tokens varies whatever the server does, so it says nothing of the noise.
    const bool sampled = hasRival(Reason::OnlySampledRequestVaries);
    constexpr double MostNoise = 0.1;
    const bool quiet = sampled || shareThatDiffers(attemptsUnder(probe::Repeat)).value() <= MostNoise;
    return traitsOf(factor).shrinks &&
           (probeThatShows(factor) == probe::Repeat || factor == probe::Speculation || quiet);
}

const remark::ForcedScores* ArmFindings::forced() const {
    const ProbeFindings* found = probe(probe::Forced);
    return found == nullptr ? nullptr : findRemark<remark::ForcedScores>(found->details);
}

ArmObservations observeArm(const ArmEvidence& evidence) {
    const PlanContext context{.study = evidence.study(),
                              .arm = evidence.arm(),
                              .capabilities = evidence.capabilities(),
                              .seed = evidence.recording().seed,
                              .widths = {evidence.study().widestRoundOf(evidence.arm())}};
    ArmObservations seen{.coldRead = evidence.capabilities().coldRead, .solosVary = evidence.solosVary()};
    std::vector<std::string> factors;
    for (const Probe* probe : probesOf(evidence.study())) {
        const std::optional<Obstacle> obstacle = probe->obstacleIn(context);
        seen.byProbe.emplace(probe->name(), obstacle ? notMeasured(*obstacle) : probe->observe(evidence));
        if (probe->testsFactor())
            factors.emplace_back(probe->name());
    }
    noteWhatIsExplained(evidence, seen);
    const Observation& repeat = seen.of(probe::Repeat);
    if (repeat.differs() && !repeat.has(Clue::OnlySampledRequestVaries) && !repeat.has(Clue::ExplainedByOtherFactor)) {
        testAgainstNoiseFloor(evidence, factors, seen);
    } else {
        std::erase(factors, probe::Repeat);
        testAgainstChance(evidence, factors, seen);
    }
    countWhatWasSetAside(seen);
    if (evidence.replayed() > 0)
        doubtAgreementBehindACache(seen);
    return seen;
}

ArmFindings analyseArm(const ArmEvidence& evidence, IdVector<AnswerId, AnswerFindings>& answers) {
    ArmFindings arm{.name = evidence.arm().name, .covered = coverageOf(evidence), .timings = timingsOf(evidence)};
    countStartsAndAnswers(evidence, arm);

    const ArmObservations seen = observeArm(evidence);
    arm.isTrial = evidence.arm().isTrial();
    arm.attempts = attemptsOf(evidence, seen);
    std::vector<ProbeFindings>& all = arm.everyProbe;
    for (const Probe* probe : probesOf(evidence.study())) {
        const Observation& own = seen.of(probe->name());
        noteBaselines(evidence, own.setAside ? own.setAside->cells : own.cells, answers);
        arm.cells.insert(arm.cells.end(), own.cells.begin(), own.cells.end());
        all.push_back(findingsOf(*probe, seen));
        // The remarks of a probe without a row of its own argue for its factor, which the table may have dismissed.
        const bool dismissed = all.back().status == FactorStatus::Unknown && !all.back().rivals.empty();
        if (probe->listed() || !dismissed)
            arm.remarks.insert(arm.remarks.end(), own.remarks.begin(), own.remarks.end());
    }
    listCausesAndSuspects(all, arm);
    addRemarksAcrossProbes(evidence, arm);
    std::ranges::copy_if(all, std::back_inserter(arm.probes), [](const ProbeFindings& each) {
        return traitsOf(each.name).listed || (traitsOf(each.name).shownIfTried && each.verdict != Verdict::NotMeasured);
    });
    for (const ProbeFindings& each : all)
        if (arm.probe(each.name) == nullptr)
            countUnderRepeat(seen, each, arm);
    arm.clearestPair = clearestPairOf(evidence, all);
    // A reply that lacks choices has failed, but beside whole ones it is also a difference.
    arm.verdict = arm.hasRemark(remark::Simple::FewerChoicesThanAsked) ? Verdict::Differs
                                                                       : verdictOfArm(evidence.recording(), arm);
    if (arm.verdict == Verdict::Differs)
        for (const std::vector<std::string>* factors : {&arm.suspects, &arm.causes})
            if (std::vector<std::string> words = untriedRemedy(evidence.recording(), evidence.arm(), *factors);
                !words.empty())
                arm.remedy = std::move(words);
    return arm;
}

} // namespace neartie
