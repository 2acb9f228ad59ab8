// Whether several servers answer behind one address, or Slurm's nodes differ. Replies may tell them apart. If
// they do not, a few steady states are still a sign. It sends nothing of its own.
#include "probes/probe.h"

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

constexpr std::size_t MostSteadyStates = 4;

class BackendProbe : public Probe {
public:
    BackendProbe()
        : Probe({.name = probe::Backend,
                 .words = {"Who answered", "Looks in the replies for signs of several backends.",
                           "which backend answers"},
                 .listed = false,
                 .acts = Acts::OnItsOwn}) {}

    Observation observe(const ArmEvidence& evidence) const override {
        Observation seen = observeNamedBackends(evidence);
        if (!seen.differs() && nodesMayMatter(evidence))
            seen = observeNodes(evidence);
        return seen.differs() || !evidence.solosVary() ? seen : observeSteadyStates(evidence);
    }

private:
    /// Some servers count only the uncached part of a prompt, so its length tells backends apart only between solo
    /// answers, which share a cache state.
    static bool sameBackend(const ArmEvidence& evidence, AnswerId a, AnswerId b) {
        const bool solos = evidence.roundOf(a).isSolo() && evidence.roundOf(b).isSolo();
        return std::ranges::all_of(discrepanciesBetween(evidence.answer(a), evidence.answer(b)),
                                   [&](const Discrepancy& each) {
                                       return each.attribute == Attribute::ReusedTokens ||
                                              (each.attribute == Attribute::PromptTokens && !solos);
                                   });
    }

    /// The answers to each request in each start, grouped by who gave them.
    static std::vector<Groups> byBackend(const ArmEvidence& evidence, const AnswerIds& ids) {
        // Beyond this many, the names are taken to be those of replies and not of backends.
        constexpr std::size_t MostBackends = 64;
        std::map<std::pair<StartId, PromptId>, Groups> places;
        for (const AnswerId id : ids) {
            Groups& groups = places[{evidence.roundOf(id).start, evidence.answer(id).prompt}];
            const auto own = std::ranges::find_if(
                groups, [&](const AnswerIds& group) { return sameBackend(evidence, group.front(), id); });
            if (own != groups.end() || groups.size() < MostBackends)
                (own != groups.end() ? *own : groups.emplace_back()).push_back(id);
        }
        std::vector<Groups> strata;
        for (auto& place : places)
            if (place.second.size() > 1)
                strata.push_back(std::move(place.second));
        return strata;
    }

    /// Whether each backend keeps to one state. That would be trivial if most gave only one answer.
    static bool statesFollowBackends(const ArmEvidence& evidence, const std::vector<Groups>& strata) {
        std::size_t backends = 0;
        std::size_t answers = 0;
        for (const Groups& stratum : strata) {
            for (const AnswerIds& group : stratum) {
                if (!std::ranges::all_of(
                        group, [&](AnswerId id) { return evidence.stateOf(id) == evidence.stateOf(group.front()); }))
                    return false;
                ++backends;
                answers += group.size();
            }
        }
        constexpr double FewestAnswersPerBackend = 1.5;
        return static_cast<double>(answers) >= FewestAnswersPerBackend * static_cast<double>(backends);
    }

    static std::optional<Pair> differenceBetweenBackends(const ArmEvidence& evidence,
                                                         const std::vector<Groups>& strata) {
        std::vector<std::optional<Pair>> pairs;
        for (const Groups& groups : strata)
            for (const AnswerIds& group : groups)
                if (const Comparison& against = evidence.compare(groups.front().front(), group.front());
                    against.differs())
                    pairs.emplace_back(pairAt(groups.front().front(), group.front(), against));
        return evidence.comparer().clearestOf(pairs);
    }

    static Observation observeNamedBackends(const ArmEvidence& evidence) {
        // A balancer may send every solo request to one backend. Then the others answer only in wide rounds.
        std::vector<Groups> strata =
            byBackend(evidence, evidence.whole(filtered(evidence.answersOf(probe::Repeat),
                                                        [&](AnswerId id) { return evidence.roundOf(id).isSolo(); })));
        const bool amongSolos = !strata.empty();
        if (!amongSolos)
            strata = byBackend(evidence, evidence.whole(filtered(evidence.answersOf({}), [&](AnswerId id) {
                return evidence.answer(id).variant.empty() &&
                       (evidence.roundOf(id).isSolo() || evidence.roundOf(id).width > 1);
            })));
        const std::optional<Pair> pair = differenceBetweenBackends(evidence, strata);
        if (!pair)
            return {};

        const bool follow = statesFollowBackends(evidence, strata);
        Observation seen{{.verdict = Verdict::Differs, .clearestPair = pair}};
        seen.remarks.emplace_back(remark::OtherResponders{*pair});
        seen.clues = cluesWhere({{Clue::StatesFollowResponders, follow},
                                 {Clue::Unconfirmed, !follow && !amongSolos},
                                 {Clue::OnlyPromptLengthDiffers,
                                  evidence.answer(pair->a).responder == evidence.answer(pair->b).responder}});
        // Backends that are noisy as well are left to the test against the noise floor.
        if (amongSolos && !follow)
            seen.strata = std::move(strata);
        else
            seen.mayExplain = [&evidence](const Pair& each) {
                return !sameBackend(evidence, each.a, each.b) && !differsFromOwnBackend(evidence, each);
            };
        return seen;
    }

    /// A start is the unit, so each gives one solo answer for each prompt.
    static Observation observeNodes(const ArmEvidence& evidence) {
        std::map<PromptId, std::map<std::string, AnswerIds>> byNode;
        for (const AnswerId id : evidence.whole(evidence.solos()))
            if (evidence.soloFor(id) == id)
                byNode[evidence.answer(id).prompt][evidence.recording().startOf(id).node()].push_back(id);
        std::vector<Groups> strata;
        bool steady = true;
        for (const auto& prompt : byNode) {
            Groups& groups = strata.emplace_back();
            for (const auto& [node, ids] : prompt.second) {
                groups.push_back(ids);
                steady = steady && std::ranges::all_of(ids, [&, first = ids.front()](AnswerId id) {
                             return evidence.stateOf(id) == evidence.stateOf(first);
                         });
            }
        }
        const std::optional<Pair> pair = differenceBetweenBackends(evidence, strata);
        // If starts on one node differ too, that is the work of `restart`.
        if (!pair || (!steady && !evidence.solosVary()))
            return {};
        Observation seen{{.verdict = Verdict::Differs, .clearestPair = pair}};
        if (evidence.solosVary()) {
            seen.strata = std::move(strata);
            return seen;
        }
        const bool follow = statesFollowBackends(evidence, strata);
        seen.remarks.emplace_back(remark::OtherNodes{*pair});
        seen.clues = cluesWhere({{Clue::StatesFollowResponders, follow}, {Clue::FewStartsOnEachNode, !follow}});
        return seen;
    }

    /// Whether the answer's backend gave solo answers too, and none of them is like it.
    static bool differsFromOwnBackend(const ArmEvidence& evidence, const Pair& pair) {
        const AnswerIds solos =
            filtered(evidence.solosFor(pair.b), [&](AnswerId solo) { return sameBackend(evidence, solo, pair.b); });
        return evidence.answer(pair.a).variant.empty() && !solos.empty() &&
               std::ranges::all_of(solos, [&](AnswerId solo) { return evidence.compare(solo, pair.b).differs(); });
    }

    /// Whether two states take turns, as against one giving way to the other for good.
    static bool someStateReturns(const ArmEvidence& evidence, const AnswerIds& answers) {
        std::map<int, std::set<RoundId>> roundsOfState;
        for (const AnswerId id : answers)
            roundsOfState[*evidence.stateOf(id)].insert(evidence.answer(id).round);
        for (const auto& [state, rounds] : roundsOfState)
            for (const auto& [other, otherRounds] : roundsOfState)
                if (state < other && *rounds.begin() < *otherRounds.rbegin() && *otherRounds.begin() < *rounds.rbegin())
                    return true;
        return false;
    }

    /// Noise keeps giving new states, while replicas give the same few again and again.
    static Observation observeSteadyStates(const ArmEvidence& evidence) {
        remark::FewSteadyStates found;
        std::size_t inOtherStates = 0;
        std::size_t seenOnce = 0;
        bool returns = false;
        std::set<AnswerId> inSoloStates;
        for (const auto& [prompt, answers] : evidence.answersInSoloStates()) {
            std::map<int, std::size_t> counts;
            for (const AnswerId id : answers)
                ++counts[*evidence.stateOf(id)];
            std::size_t commonest = 0;
            for (const auto& [state, count] : counts) {
                commonest = std::max(commonest, count);
                seenOnce += count == 1 ? 1 : 0;
            }
            inOtherStates += answers.size() - commonest;
            returns = returns || someStateReturns(evidence, answers);
            found.states = std::max(found.states, counts.size());
            inSoloStates.insert(answers.begin(), answers.end());
        }
        // If over a third of the answers outside the commonest state are in a state of their own, that is noise.
        if (!returns || found.states > MostSteadyStates || inOtherStates < 2 || seenOnce * 3 > inOtherStates)
            return {};

        Observation seen{{.verdict = Verdict::Differs}};
        seen.clues = {Clue::OnlySteadyStates};
        seen.remarks.emplace_back(found);
        // Nothing shows which states the backends have for a request that was derived from the prompt.
        seen.mayExplain = [&evidence, inSoloStates = std::move(inSoloStates)](const Pair& pair) {
            return !evidence.answer(pair.b).variant.empty() || inSoloStates.contains(pair.b);
        };
        return seen;
    }
};

} // namespace

const Probe& backendProbe() {
    static const BackendProbe probe;
    return probe;
}

} // namespace neartie
