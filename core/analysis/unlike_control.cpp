#include "analysis/unlike_control.h"

#include "stats/statistics.h"

#include <algorithm>
#include <set>

namespace neartie {
namespace {

/// For each prompt, the rounds of this probe in which an answer differs.
std::map<PromptId, Share> differingRoundsOf(const Recording& recording, const ArmFindings& arm,
                                            const std::string& probe) {
    std::map<PromptId, Share> shares;
    for (const Cell& cell : arm.cells) {
        if (cell.probe != probe || cell.width == 1)
            continue;
        std::set<RoundId> rounds;
        for (const Pair& pair : cell.differing)
            rounds.insert(recording.answers[pair.b].round);
        Share& share = shares[cell.prompt];
        share = {share.count + rounds.size(), share.of + cell.rounds};
    }
    return shares;
}

/// Both arms may vary in batches, but each on prompts of its own.
bool variesOnOtherPrompt(const std::map<PromptId, Share>& ofControl, const std::map<PromptId, Share>& ofArm) {
    return std::ranges::any_of(ofArm, [&](const auto& own) {
        const auto same = ofControl.find(own.first);
        return same != ofControl.end() && same->second.count == 0 &&
               fisherP(own.second.count, own.second.of, 0, same->second.of) * static_cast<double>(ofArm.size()) <=
                   Significance;
    });
}

/// Differs if the control's answers never vary under this probe, and the arm's do so more often than chance allows, or
/// the probe's factor is a cause there.
Verdict verdictUnder(const ProbeFindings& own, const ProbeFindings* ofControl) {
    // The permutation test over starts covers `restart`.
    if (!own.differs() || own.name == probe::Restart || (ofControl != nullptr && ofControl->differs()))
        return Verdict::NoDifferenceSeen;
    if (ofControl == nullptr || ofControl->tally.answers == 0)
        return Verdict::Inconclusive;
    const double p =
        fisherP(std::min(own.tally.differing, own.tally.answers), own.tally.answers, 0, ofControl->tally.answers);
    return p <= Significance || (own.status == FactorStatus::Cause && own.name != probe::Repeat)
               ? Verdict::Differs
               : Verdict::Inconclusive;
}

bool coversLess(const Recording& recording, const ArmFindings& control, const ArmFindings& arm,
                const ArmComparison& result) {
    const auto isCovered = [&](const Cell& cell) {
        return std::ranges::any_of(arm.cells,
                                   [&](const Cell& own) { return own.probe == cell.probe && own.width >= cell.width; });
    };
    const Study& study = recording.study;
    const Arm& ofControl = study.arms[result.control];
    const Arm& own = study.arms[result.arm];
    const bool isShorter =
        study.requestFor(own).maxTokens < study.requestFor(ofControl).maxTokens && own.sweepValue.empty();
    // Within one study, an arm lacks a probe only if its engine cannot run it.
    if (!recording.merged)
        return isShorter ||
               (arm.probe(probe::Width) != nullptr && study.widestRoundOf(own) < study.widestRoundOf(ofControl));
    return recording.promptsLeftOut > 0 || isShorter || !std::ranges::all_of(control.cells, [&](const Cell& cell) {
               return control.probe(cell.probe) == nullptr || isCovered(cell);
           });
}

} // namespace

void compareBeyondSolos(const Recording& recording, const ArmFindings& control, const ArmFindings& arm,
                        ArmComparison& result) {
    using enum ArmComparison::Basis;
    const auto worsen = [&](Verdict verdict, ArmComparison::Basis basis, const std::string& probe = {}) {
        if (verdict >= result.verdict)
            return false;
        std::tie(result.verdict, result.basis, result.probe) = std::tie(verdict, basis, probe);
        result.startsNeeded.reset();
        return true;
    };
    for (const ProbeFindings& own : arm.everyProbe) {
        const auto found = std::ranges::find(control.everyProbe, own.name, &ProbeFindings::name);
        const ProbeFindings* ofControl = found == control.everyProbe.end() ? nullptr : &*found;
        // The clock and the backend have no answers of their own, and show under `repeat`. Where the control's solo
        // answers vary, any answer of either arm may differ.
        const Verdict verdict = variesOnOtherPrompt(differingRoundsOf(recording, control, own.name),
                                                    differingRoundsOf(recording, arm, own.name))
                                    ? Verdict::Differs
                                    : verdictUnder(own, ofControl);
        if (own.tally.answers > 0 && !control.differsUnder(probe::Repeat) &&
            worsen(verdict, VariesUnlikeControl, own.name))
            result.clearestPair = own.clearestPair ? own.clearestPair : result.clearestPair;
        if (own.firstFailure)
            worsen(Verdict::Inconclusive, FailsUnlikeControl, own.name);
    }
    if (coversLess(recording, control, arm, result))
        worsen(Verdict::Inconclusive, PartOfBaseline);
}

} // namespace neartie
