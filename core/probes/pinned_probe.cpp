// The copies in one request, so that their order of arrival plays no part.
#include "probes/background.h"
#include "probes/probe.h"

namespace neartie {
namespace {

class PinnedProbe : public Probe {
public:
    PinnedProbe() : Probe({.name = probe::Pinned, .role = Role::OnlyMeasures}) {}

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        std::vector<PlannedRound> rounds;
        for (const int width : context.study.widthsFor(context.arm))
            if (width > 1)
                rounds.push_back(roundOfOne(name(), step::OneRequest, prompt, repetition, {.copies = width}));
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds copies = evidence.answersOf(name());
        const Cells cells = cellsOf(evidence, name(), copies);
        return observeCells(evidence, cells, witnessOverlap(evidence, cells), evidence.haveSolos(copies));
    }

private:
    std::optional<Obstacle> obstacle(const PlanContext& context) const override {
        return context.capabilities.pinning ? needsWideRound(context) : Obstacle::CannotPin;
    }
};

} // namespace

const Probe& pinnedProbe() {
    static const PinnedProbe probe;
    return probe;
}

} // namespace neartie
