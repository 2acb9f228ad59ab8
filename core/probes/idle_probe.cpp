// The prompt after a pause. An idle server may lower its clocks, unload its model or drop its cache.

#include "probes/probe.h"

namespace neartie {
namespace {

class IdleProbe : public Probe {
public:
    IdleProbe()
        : Probe({.name = probe::Idle,
                 .words = {"After an idle pause", "Leaves the server idle, and then asks again.", "an idle pause"},
                 .listed = false,
                 .acts = Acts::AfterAPause}) {}

    /// A pause in each repetition would make a fixed study much longer, so only an investigation has any.
    bool isAlwaysIn(const Study& study) const override { return study.investigation.has_value(); }
    bool isDefaultFor(const Study&) const override { return false; }

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        PlannedRound round = roundOfCopies(name(), "after a pause", prompt, repetition);
        round.pauseSeconds = context.study.investigation.value().idleSeconds;
        return round.pauseSeconds > 0 ? std::vector{round} : std::vector<PlannedRound>();
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds ids = evidence.answersOf(name());
        Observation seen =
            observeCells(evidence, cellsOf(evidence, name(), ids), {Witness::Shown}, evidence.haveSolos(ids));
        for (const Pair& pair : differingIn(seen.cells))
            seen.differences.push_back(cluesWhere({{Clue::ReusedOtherPrefix, reusedOtherPrefix(evidence, pair)}}));
        return seen;
    }
};

} // namespace

const Probe& idleProbe() {
    static const IdleProbe probe;
    return probe;
}

} // namespace neartie
