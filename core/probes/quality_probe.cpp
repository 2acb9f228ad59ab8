// The same tokens, forced through every arm alone and with a long top-k. The analysis sets the arms against each other.
#include "probes/forcing.h"
#include "probes/probe.h"

namespace neartie {
namespace {

constexpr const char* ScoredAlone = "scored alone";

class QualityProbe : public Probe {
public:
    QualityProbe()
        : Probe({.name = probe::Quality,
                 .words = {"Scored on the control's text",
                           "Has every arm score the control's answers, to size a change."},
                 .role = Role::OnlyMeasures,
                 .kinds = {AnswerKind::Tokens},
                 .needsControlFirst = true}) {}

    /// The second request shows whether the arm repeats its own scores.
    std::vector<PlannedRound> opening(const PlanContext& context, PromptId prompt) const override {
        PlannedRequest request = forcing(context, prompt, probe::Quality);
        request.edit = [top = context.study.quality.topLogprobs](Request& each) { each.settings.topLogprobs = top; };
        return {roundOfOne(name(), ScoredAlone, prompt, 0, request),
                roundOfOne(name(), ScoredAlone, prompt, 1, request)};
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds all = evidence.answersOf(name());
        return all.empty() ? notMeasured(Obstacle::NothingToForce)
                           : observeCells(evidence, cellsOf(evidence, name(), all, firstAmong(evidence, all)),
                                          {Witness::Shown});
    }

private:
    std::optional<Obstacle> obstacle(const PlanContext& context) const override { return obstacleToForcing(context); }
};

} // namespace

const Probe& qualityProbe() {
    static const QualityProbe probe;
    return probe;
}

} // namespace neartie
