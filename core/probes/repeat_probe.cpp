// The same request alone: the noise floor.
#include "probes/probe.h"

#include <algorithm>
#include <set>

namespace neartie {
namespace {

class RepeatProbe : public Probe {
public:
    std::string_view name() const override { return "repeat"; }
    std::string_view factor() const override { return "noise between solo answers"; }

    /// The opening has solo rounds too. These lie between the other probes' rounds.
    std::vector<PlannedRound> plan(const PlanContext&, int prompt, int repetition) const override {
        return {roundOfCopies("repeat", step::Between, prompt, repetition)};
    }

    Judgement judge(ArmEvidence& evidence) const override {
        const Witness alone = witnessAlone(evidence);
        const char* caveat = alone == Witness::Shown     ? ""
                             : alone == Witness::Refuted ? "the server was busy with other traffic"
                                                         : "other traffic not excluded";
        Judgement judgement = judgeCells(evidence, name(), evidence.cells(name(), evidence.solos()), alone, caveat,
                                         everyPromptWasRepeated(evidence));
        if (evidence.hasSamplingRequest() && !evidence.solosVary())
            judgement.findings.status = FactorStatus::Unknown;
        if (!judgement.cells.empty() && !evidence.capabilities().coldRead && !evidence.capabilities().decisions)
            judgement.notes.emplace_back(
                "This engine has no cheap cold read, so repeat and width ran warm, after one priming request.");
        if (judgement.differs() && alone == Witness::Unknown && !evidence.arm().launched())
            judgement.findings.summary += " Other traffic was not excluded.";
        return judgement;
    }

    void reconcile(ArmEvidence& evidence, Judgement& own, Judgements& all) const override {
        // A resumed run has two starts even where `restart` cannot run, and what differs between them still counts.
        const auto mixed = std::ranges::find_if(own.cells, [](const Cell& cell) { return cell.states > 1; });
        if (!own.differs() && mixed != own.cells.end() && !all.of("restart").differs()) {
            own.findings.verdict = Verdict::Differs;
            own.findings.status = FactorStatus::Unknown;
            own.findings.summary = "Solo answers agree within each start, but differ from before the run was resumed.";
            own.findings.clearestPair = pairAcrossStarts(evidence, *mixed);
            own.confounds = {"restart", "history"};
        }
        if (own.findings.witness == Witness::Refuted)
            own.confoundWith("neighbours", "the server was busy with other traffic, so these answers were not alone");
    }

private:
    static Pair pairAcrossStarts(const ArmEvidence& evidence, const Cell& cell) {
        const AnswerIds whole = filtered(cell.answers, [&](int id) { return evidence.answer(id).whole(); });
        const int other =
            *std::ranges::find_if(whole, [&](int id) { return evidence.compare(whole.front(), id).differs(); });
        return pairAt(whole.front(), other, evidence.compare(whole.front(), other));
    }

    static Witness witnessAlone(const ArmEvidence& evidence) {
        const auto idle = [&](int id) { return evidence.recording().roundOf(id).idleBefore; };
        if (std::ranges::count(evidence.solos(), Witness::Refuted, idle) > 0)
            return Witness::Refuted;
        return std::ranges::count(evidence.solos(), Witness::Unknown, idle) > 0 ? Witness::Unknown : Witness::Shown;
    }

    static bool everyPromptWasRepeated(const ArmEvidence& evidence) {
        std::set<int> repeated;
        for (const int id : evidence.solos())
            if (evidence.answer(id).whole() && evidence.soloBeside(id) != id)
                repeated.insert(evidence.answer(id).prompt);
        return repeated.size() == evidence.study().prompts.size();
    }
};

} // namespace

const Probe& repeatProbe() {
    static const RepeatProbe probe;
    return probe;
}

} // namespace neartie
