// The copies in one request, so that their order of arrival plays no part.
#include "probes/background.h"
#include "probes/probe.h"

namespace neartie {
namespace {

class PinnedProbe : public Probe {
public:
    std::string_view name() const override { return "pinned"; }
    std::string_view factor() const override { return {}; }

    std::optional<std::string> obstacle(const PlanContext& context) const override {
        if (!context.capabilities.pinning)
            return "This engine cannot queue several prompts together. `width` measures the same without that.";
        return widthProbe().obstacle(context);
    }

    std::vector<PlannedRound> plan(const PlanContext& context, int prompt, int repetition) const override {
        std::vector<PlannedRound> rounds;
        for (const int width : context.study.widthsFor(context.arm))
            if (width > 1)
                rounds.push_back(roundOf("pinned", step::OneRequest, repetition, {.prompt = prompt, .copies = width}));
        return rounds;
    }

    Judgement judge(ArmEvidence& evidence) const override {
        const AnswerIds copies = evidence.answersOf(name());
        std::vector<Cell> cells = evidence.cells(name(), copies);
        auto [witness, caveat] = witnessOverlap(cells);
        return judgeCells(evidence, name(), std::move(cells), witness, std::move(caveat), haveSolos(evidence, copies));
    }

    void reconcile(ArmEvidence& evidence, Judgement& own, Judgements& all) const override {
        if (evidence.solosVary() || own.findings.witness != Witness::Shown)
            return;
        if (own.differs())
            own.findings.summary +=
                " These copies were queued together, so it is the batch's arithmetic and not their arrival.";
        else if (all.of("width").differs() && own.findings.verdict == Verdict::NoDifferenceSeen)
            own.findings.summary += " Separate requests do differ, so their order of arrival matters.";
    }
};

} // namespace

const Probe& pinnedProbe() {
    static const PinnedProbe probe;
    return probe;
}

} // namespace neartie
