// Given tokens, forced through the server. Nothing forks, so drift is measured at every position.
#include "probes/background.h"
#include "probes/forcing.h"
#include "probes/probe.h"

#include <algorithm>
#include <cmath>

namespace neartie {
namespace {

constexpr const char* ForcedUnderLoad = "under load";

class ForcedProbe : public Probe {
public:
    ForcedProbe()
        : Probe({.name = probe::Forced,
                 .words = {"Scored on a fixed text", "Has the server score one fixed answer, alone and under load."},
                 .role = Role::OnlyMeasures,
                 .needsControlFirst = true}) {}

    bool isDefaultFor(const Study& study) const override { return !study.forcedText.empty(); }

    std::vector<PlannedRound> opening(const PlanContext& context, PromptId prompt) const override {
        return {roundOfOne(name(), step::ForcedAlone, prompt, 0, forcing(context, prompt, probe::Forced)),
                roundOfOne(name(), step::ForcedAlone, prompt, 1, forcing(context, prompt, probe::Forced))};
    }

    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        const int width = context.widestRound();
        if (width == 1)
            return {};
        PlannedRound round{probe::Forced, ForcedUnderLoad, prompt, repetition,
                           neighboursOf(context, prompt, repetition, width)};
        round.requests.insert(round.requests.begin() + (repetition + 1) % width,
                              forcing(context, prompt, probe::Forced));
        round.requests.back().lag = 0.05;
        return {round};
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds all = evidence.answersOf(name());
        if (all.empty())
            return notMeasured(Obstacle::NothingToForce);
        const AnswerIds loaded = evidence.answersOf(name(), ForcedUnderLoad);
        const Baseline alone = firstAmong(evidence, evidence.answersOf(name(), step::ForcedAlone));
        const Condition condition = loaded.empty() ? Condition{Witness::Unknown, Caveat::NothingForcedUnderLoad}
                                                   : witnessOverlap(evidence, cellsOf(evidence, name(), loaded, alone));
        Observation seen =
            observeCells(evidence, cellsOf(evidence, name(), all, alone), condition,
                         std::ranges::all_of(loaded, [&](AnswerId id) { return alone(id).has_value(); }));

        remark::ForcedScores scores;
        for (const AnswerId id : all)
            if (alone(id) == id)
                scoreAlone(evidence, id, scores);
        for (const AnswerId id : evidence.whole(loaded))
            if (alone(id))
                scoreUnderLoad(*evidence.answer(*alone(id)).payload, *evidence.answer(id).payload, scores);
        seen.details.emplace_back(scores);
        return seen;
    }

private:
    std::optional<Obstacle> obstacle(const PlanContext& context) const override { return obstacleToForcing(context); }

    /// Where the tokens are the arm's own, forcing should give back its solo answer's logprobs.
    static void scoreAlone(const ArmEvidence& evidence, AnswerId id, remark::ForcedScores& scores) {
        const std::optional<AnswerId> solo = evidence.soloFor(id);
        if (!solo || !evidence.study().forcedText.empty())
            return;
        const Comparison& against =
            evidence.comparer()(*evidence.answer(*solo).payload, *evidence.answer(id).payload, {Scope::Shared, true});
        scores.positionsAlone += against.positionsCompared;
        scores.driftAlone = std::max(scores.driftAlone, against.maxDrift);
    }

    static void scoreUnderLoad(const Payload& alone, const Payload& loaded, remark::ForcedScores& scores) {
        const auto likeliest = [](const Payload& payload, std::size_t position) {
            return std::ranges::max(payload.top(position), {}, [](const Entry& entry) {
                return entry.logprob.measured() ? entry.logprob.value() : -HUGE_VAL;
            });
        };
        const Drifts drifts = driftByPosition(alone, loaded);
        for (std::size_t position = 0; position < drifts.size(); ++position) {
            if (!drifts[position] || alone.top(position).empty() || loaded.top(position).empty())
                continue;
            const auto before = static_cast<double>(scores.flips.of);
            scores.flips.add(!sameToken(alone, likeliest(alone, position), loaded, likeliest(loaded, position)));
            scores.nllChange = (scores.nllChange.value_or(0) * before - *drifts[position]) / (before + 1);
        }
    }
};

} // namespace

const Probe& forcedProbe() {
    static const ForcedProbe probe;
    return probe;
}

} // namespace neartie
