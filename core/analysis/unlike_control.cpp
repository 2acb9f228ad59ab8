#include "analysis/unlike_control.h"

#include "stats/statistics.h"

#include <algorithm>

namespace neartie {
namespace {

/// Differs if the arm's answers vary more often under this probe than chance allows, given that the control's never do.
Verdict verdictUnder(const ProbeFindings& own, const ProbeFindings* ofControl) {
    // The test that permutes whole starts has judged what restarts do.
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

bool coversLess(const Recording& recording, const ArmFindings& control, const ArmFindings& arm) {
    const auto isCovered = [&](const Cell& cell) {
        return std::ranges::any_of(arm.cells,
                                   [&](const Cell& own) { return own.probe == cell.probe && own.width >= cell.width; });
    };
    const std::vector<Arm>& arms = recording.study.arms;
    return recording.promptsLeftOut > 0 || arms.back().request.maxTokens < arms.front().request.maxTokens ||
           !std::ranges::all_of(control.cells, [&](const Cell& cell) {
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
        if (own.tally.answers > 0 && !control.differsUnder(probe::Repeat) &&
            worsen(verdictUnder(own, ofControl), VariesUnlikeControl, own.name))
            result.clearestPair = own.clearestPair ? own.clearestPair : result.clearestPair;
        if (own.firstFailure)
            worsen(Verdict::Inconclusive, FailsUnlikeControl, own.name);
    }
    if (recording.merged && coversLess(recording, control, arm))
        worsen(Verdict::Inconclusive, PartOfBaseline);
}

} // namespace neartie
