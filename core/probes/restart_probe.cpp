// The solo answers of several starts. It has no rounds of its own: every start has the same opening.
#include "probes/probe.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace neartie {
namespace {

/// A prompt, and a Slurm node if nodes may matter.
using Place = std::pair<PromptId, std::string>;
using Openings = std::map<Place, std::map<StartId, AnswerIds>>;

class RestartProbe : public Probe {
public:
    RestartProbe()
        : Probe({.name = probe::Restart,
                 .words = {"After a restart", "Starts the server anew, and asks again.", "a restart"},
                 .acts = Acts::OncePerStart}) {}

    /// If there are several starts, a difference between them counts whether or not the study asked about it.
    bool isAlwaysIn(const Study& study) const override {
        return std::ranges::any_of(study.arms, [&](const Arm& arm) {
            return study.startsFor(arm) > 1 || (study.investigation && arm.launched());
        });
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds openings = evidence.answersAt(step::Opening);
        std::set<StartId> starts;
        for (const AnswerId id : openings)
            starts.insert(evidence.roundOf(id).start);
        if (starts.size() < 2)
            return notMeasured(evidence.study().starts < 2 && !evidence.study().investigation ? Obstacle::OneStart
                                                                                              : Obstacle::NoAnswersYet);

        // The backend probe compares nodes.
        const auto placeOf = [&, byNode = nodesMayMatter(evidence)](AnswerId id) {
            return Place(evidence.answer(id).prompt, byNode ? evidence.recording().startOf(id).node() : "");
        };
        Openings byPlace;
        for (const AnswerId id : evidence.whole(openings))
            byPlace[placeOf(id)][evidence.roundOf(id).start].push_back(id);
        const auto soloOfFirstStart = [&](AnswerId id) -> std::optional<AnswerId> {
            const auto found = byPlace.find(placeOf(id));
            return found == byPlace.end() ? std::nullopt
                                          : evidence.solo(found->second.begin()->first, found->first.first);
        };
        const auto inSeveralStarts = [](const auto& place) { return place.second.size() > 1; };
        // An investigation opens each start with only one of its prompts, and a node may have had only one start.
        const bool enough = evidence.study().investigation || nodesMayMatter(evidence)
                                ? std::ranges::any_of(byPlace, inSeveralStarts)
                                : std::ranges::all_of(byPlace, inSeveralStarts);

        AnswerIds compared = openings;
        std::map<Place, AnswerId> firstPlain;
        for (const AnswerId id : steadyPlainAnswers(evidence))
            if (!firstPlain.try_emplace(placeOf(id), id).second)
                compared.push_back(id);
        const auto baseline = [&](AnswerId id) {
            return evidence.roundOf(id).step == step::Plain ? firstPlain.at(placeOf(id)) : soloOfFirstStart(id);
        };

        Observation seen =
            observeCells(evidence, cellsOf(evidence, name(), compared, baseline), {Witness::Shown}, enough);
        // A rare fault cannot change every answer of a start alike, so there is nothing to test against chance.
        seen.underFactor.clear();
        seen.starts = starts.size();
        seen.clues = cluesWhere({{Clue::ServerChanged, changeOfServerMayExplain(evidence, openings)},
                                 {Clue::ChangedOnlyOnce, !evidence.solosVary() && (changedOnlyOnce(evidence, byPlace) ||
                                                                                   promptChanged(evidence, starts))}});
        seen.strata.clear();
        for (const auto& prompt : byPlace) {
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

    /// One plain answer for each start and prompt, if the plain answers of every start agree. A default that is chosen
    /// anew at each start, such as a random seed, shows only in these.
    static AnswerIds steadyPlainAnswers(const ArmEvidence& evidence) {
        const AnswerIds plain = evidence.whole(evidence.answersAt(step::Plain));
        const Baseline first = firstAmong(evidence, plain);
        if (evidence.solosVary() || std::ranges::any_of(plain, [&](AnswerId id) {
                return evidence.stateOf(id) != evidence.stateOf(*first(id));
            }))
            return {};
        return filtered(plain, [&](AnswerId id) { return first(id) == id; });
    }

    /// If one restart of several changed the answers for good, something else may have happened at that moment.
    static bool changedOnlyOnce(const ArmEvidence& evidence, const Openings& byPlace) {
        std::set<StartId> changedAt;
        std::size_t starts = 0;
        for (const auto& prompt : byPlace) {
            std::optional<int> last;
            for (const auto& [start, answers] : prompt.second)
                if (const std::optional<int> before = std::exchange(last, evidence.stateOf(answers.front()));
                    before && before != last)
                    changedAt.insert(start);
            starts = std::max(starts, prompt.second.size());
        }
        return changedAt.size() == 1 && starts > 2;
    }

    /// The same request became other tokens, as when the chat template holds the time.
    static bool promptChanged(const ArmEvidence& evidence, const std::set<StartId>& starts) {
        const auto tokensIn = [&](StartId start) {
            return valueOf(evidence.recording().starts[start].facts, PromptTokensFact);
        };
        return std::ranges::any_of(starts, [&](StartId start) { return tokensIn(start) != tokensIn(*starts.begin()); });
    }

    /// If the server changed, only a difference between two starts of the same server shows what a restart does.
    static bool changeOfServerMayExplain(const ArmEvidence& evidence, const AnswerIds& openings) {
        ServerVersions versions = serverVersionsOf(evidence);
        std::map<std::tuple<int, PromptId, std::string>, std::set<int>> states;
        for (const AnswerId id : evidence.whole(openings))
            states[{versions.ofStart[evidence.roundOf(id).start], evidence.answer(id).prompt,
                    evidence.recording().startOf(id).node()}]
                .insert(*evidence.stateOf(id));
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
