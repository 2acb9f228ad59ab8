// The solo answers of several starts. It has no rounds of its own: every start has the same opening.
#include "probes/probe.h"

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

class RestartProbe : public Probe {
public:
    RestartProbe() : Probe({.name = probe::Restart}) {}

    /// If there are several starts, a difference between them counts whether or not the study asked about it.
    bool isAlwaysIn(const Study& study) const override {
        return std::ranges::any_of(study.arms, [&](const Arm& arm) { return study.startsFor(arm) > 1; });
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds openings = evidence.answersAt(step::Opening);
        std::set<StartId> starts;
        for (const AnswerId id : openings)
            starts.insert(evidence.roundOf(id).start);
        if (starts.size() < 2)
            return notMeasured(evidence.study().starts < 2 ? Obstacle::OneStart : Obstacle::NoAnswersYet);

        std::map<PromptId, std::map<StartId, AnswerIds>> byPrompt;
        for (const AnswerId id : evidence.whole(openings))
            byPrompt[evidence.answer(id).prompt][evidence.roundOf(id).start].push_back(id);
        const auto soloOfFirstStart = [&](AnswerId id) -> std::optional<AnswerId> {
            const auto found = byPrompt.find(evidence.answer(id).prompt);
            return found == byPrompt.end() ? std::nullopt : evidence.solo(found->second.begin()->first, found->first);
        };
        const bool enough = std::ranges::all_of(byPrompt, [](const auto& prompt) { return prompt.second.size() > 1; });

        Observation seen =
            observeCells(evidence, cellsOf(evidence, name(), openings, soloOfFirstStart), {Witness::Shown}, enough);
        seen.starts = starts.size();
        seen.signs = signsWhere({{Sign::ServerChanged, changeOfServerMayExplain(evidence, openings)}});
        for (const auto& prompt : byPrompt) {
            Groups& groups = seen.strata.emplace_back();
            for (const auto& start : prompt.second)
                groups.push_back(start.second);
        }
        return seen;
    }

private:
    std::optional<Obstacle> obstacle(const PlanContext& context) const override {
        return context.arm.launched() ? std::nullopt : std::optional(Obstacle::NotLaunched);
    }

    /// If the server changed, only a difference between two starts of the same server shows what a restart does.
    static bool changeOfServerMayExplain(const ArmEvidence& evidence, const AnswerIds& openings) {
        ServerVersions versions = serverVersionsOf(evidence);
        std::map<std::pair<int, PromptId>, std::set<int>> states;
        for (const AnswerId id : evidence.whole(openings))
            states[{versions.ofStart[evidence.roundOf(id).start], evidence.answer(id).prompt}].insert(
                *evidence.stateOf(id));
        const bool sameServerDiffers =
            std::ranges::any_of(states, [](const auto& each) { return each.second.size() > 1; });
        return !versions.firstChange.empty() && (evidence.solosVary() || !sameServerDiffers);
    }
};

} // namespace

const Probe& restartProbe() {
    static const RestartProbe probe;
    return probe;
}

} // namespace neartie
