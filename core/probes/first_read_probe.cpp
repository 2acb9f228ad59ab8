// `cache` on a decision server: each item's first read in a start, against its later, cached reads.
#include "probes/probe.h"

namespace neartie {
namespace {

class FirstReadProbe : public Probe {
public:
    std::string_view name() const override { return "cache"; }
    std::string_view factor() const override { return "the prefix cache"; }

    /// The opening has the first reads. But the first item's is also the start's first answer, and a server that runs
    /// already may have seen them all, so that item is also sent with a state that is new.
    std::vector<PlannedRound> plan(const PlanContext& context, int prompt, int repetition) const override {
        return prompt == 0 ? cacheProbe().plan({context.study, context.arm, {}, context.seed}, prompt, repetition)
                           : std::vector<PlannedRound>();
    }

    Judgement judge(ArmEvidence& evidence) const override {
        const AnswerIds firsts = filtered(evidence.answersOf("repeat", step::Priming),
                                          [&](int id) { return evidence.recording().roundOf(id).block == "opening"; });
        Judgement ofNewStates = cacheProbe().judge(evidence);
        std::vector<Cell> cells = evidence.cells(name(), firsts);
        cells.insert(cells.begin(), ofNewStates.cells.begin(), ofNewStates.cells.end());
        const ProbeFindings& found = ofNewStates.findings;
        Judgement judgement = judgeCells(evidence, name(), std::move(cells), found.witness, found.caveat,
                                         haveSolos(evidence, firsts) && found.verdict != Verdict::Inconclusive);
        judgement.strata = againstSolos(evidence, firsts);
        judgement.strata.insert(judgement.strata.end(), ofNewStates.strata.begin(), ofNewStates.strata.end());
        if (found.witness == Witness::Refuted)
            judgement.confoundWith("history", "no read reused any tokens");
        return judgement;
    }
};

} // namespace

const Probe& firstReadProbe() {
    static const FirstReadProbe probe;
    return probe;
}

} // namespace neartie
