#include "search/switch_sets.h"

#include "model/variations.h"

#include <algorithm>
#include <set>

namespace neartie {
namespace {

using Factors = std::set<std::string>;

const TriedSet* findTried(const std::vector<TriedSet>& tried, const Switches& switches) {
    const auto found = std::ranges::find(tried, switches, &TriedSet::switches);
    return found == tried.end() ? nullptr : &*found;
}

std::string_view flagOf(std::string_view given) {
    return isRemoval(given) ? given.substr(Without.size() + 1) : given.substr(0, given.find_first_of(" ="));
}

/// The factors that are to be cured, and those that any trial has shown to remain once others were gone.
Factors troublesOf(const std::vector<TriedSet>& tried, const std::vector<std::string>& toCure) {
    Factors troubles(toCure.begin(), toCure.end());
    for (const TriedSet& each : tried)
        troubles.insert(each.trial.remaining.begin(), each.trial.remaining.end());
    return troubles;
}

Factors goneIn(const Trial& trial, const Factors& troubles) {
    Factors gone;
    for (const auto& [factor, result] : trial.byFactor)
        if (result.outcome == TrialResult::Outcome::Gone && troubles.contains(factor))
            gone.insert(factor);
    return gone;
}

/// Whether some trial gets rid of all these factors, and keeps the batch if that is asked.
bool someTrialRemoves(const std::vector<TriedSet>& tried, const Factors& factors, bool mustKeepBatch) {
    return std::ranges::any_of(tried, [&](const TriedSet& each) {
        return goneIn(each.trial, factors) == factors && !(mustKeepBatch && each.trial.serialises);
    });
}

bool isCuredWithBatch(const std::vector<TriedSet>& tried) {
    return std::ranges::any_of(tried,
                               [](const TriedSet& each) { return each.trial.curesAll() && !each.trial.serialises; });
}

/// Whether the server ran with these switches, and still batched. More switches will not bring the batch back.
bool canBeBuiltOn(const TriedSet* tried) {
    return tried != nullptr && !tried->trial.serialises &&
           (tried->trial.verdict != Verdict::Inconclusive || !tried->trial.cures.empty());
}

/// The set that keeps the batch and cures most, with the fewest switches. Null if none cures anything.
const TriedSet* bestThatKeepsBatch(const std::vector<TriedSet>& tried) {
    const auto rank = [](const TriedSet& each) {
        return std::tuple(-std::ssize(each.trial.cures), each.trial.remaining.size(), each.switches.size());
    };
    const TriedSet* best = nullptr;
    for (const TriedSet& each : tried)
        if (!each.trial.serialises && !each.trial.cures.empty() && (best == nullptr || rank(each) < rank(*best)))
            best = &each;
    return best;
}

} // namespace

void SwitchSets::addGiven(const std::string& given) {
    addRemedy({}, {given});
}

void SwitchSets::addRemedy(const std::string& factor, const Switches& switches) {
    for (const std::string& each : switches)
        if (std::ranges::count(m_order, each) == 0)
            m_order.push_back(each);
    const Candidate candidate{together(switches, {}).value_or(switches), factor};
    if (std::ranges::none_of(m_candidates, [&](const Candidate& each) {
            return each.switches == candidate.switches && each.factor == factor;
        }))
        m_candidates.push_back(candidate);
}

std::optional<Switches> SwitchSets::together(const Switches& a, const Switches& b) const {
    Switches both;
    for (const std::string& each : m_order) {
        if (std::ranges::count(a, each) + std::ranges::count(b, each) == 0)
            continue;
        if (std::ranges::count(both, flagOf(each), flagOf) > 0)
            return std::nullopt;
        both.push_back(each);
    }
    return both;
}

/// Two sets together are expected to remove what either does. That is worth a trial if none has done as much.
std::optional<Switches> SwitchSets::bestCombination(const std::vector<TriedSet>& tried,
                                                    const std::vector<std::string>& toCure) const {
    const Factors troubles = troublesOf(tried, toCure);
    std::optional<Switches> best;
    std::tuple<std::ptrdiff_t, bool, std::size_t> bestRank;
    for (const TriedSet& a : tried) {
        for (const TriedSet& b : tried) {
            const std::optional<Switches> both = together(a.switches, b.switches);
            Factors gone = goneIn(a.trial, troubles);
            gone.merge(goneIn(b.trial, troubles));
            const bool serialises = a.trial.serialises || b.trial.serialises;
            if (!both || findTried(tried, *both) != nullptr || gone.empty() ||
                someTrialRemoves(tried, gone, !serialises))
                continue;
            if (const std::tuple rank(-std::ssize(gone), serialises, both->size()); !best || rank < bestRank) {
                best = both;
                bestRank = rank;
            }
        }
    }
    return best;
}

std::optional<Switches> SwitchSets::nextLikely(const std::vector<TriedSet>& tried,
                                               const std::vector<std::string>& toCure) const {
    if (std::optional<Switches> combined = bestCombination(tried, toCure))
        return combined;
    const Factors troubles = troublesOf(tried, toCure);
    std::map<std::string, int> triesAgainst;
    const Candidate* next = nullptr;
    int triesBeforeNext = 0;
    for (const Candidate& each : m_candidates) {
        // Each factor gets its first remedy before any gets its second, and the user's switches come before both.
        const int tries = each.factor.empty() ? -1 : triesAgainst[each.factor]++;
        const bool needed =
            each.factor.empty() || (troubles.contains(each.factor) && !someTrialRemoves(tried, {each.factor}, true));
        if (needed && findTried(tried, each.switches) == nullptr && (next == nullptr || tries < triesBeforeNext)) {
            next = &each;
            triesBeforeNext = tries;
        }
    }
    return next != nullptr ? std::optional(next->switches) : std::nullopt;
}

std::optional<Switches> SwitchSets::nextUnlikely(const std::vector<TriedSet>& tried) const {
    const bool cured = isCuredWithBatch(tried);
    const TriedSet* best = bestThatKeepsBatch(tried);
    const Switches base = best != nullptr ? best->switches : Switches();
    std::vector<Switches> sets;
    Switches all = base;
    Switches given;
    for (const Candidate& each : cured ? std::vector<Candidate>() : m_candidates) {
        sets.push_back(each.switches);
        if (!canBeBuiltOn(findTried(tried, each.switches)))
            continue;
        all = together(all, each.switches).value_or(all);
        if (each.factor.empty())
            given.push_back(each.switches.front());
    }
    sets.push_back(all);
    for (const std::string& dropped : base) {
        std::erase(sets.emplace_back(base), dropped);
    }
    for (const std::string& a : given)
        for (const std::string& b : given)
            sets.push_back(together(base, {a, b}).value_or(base));
    const auto next = std::ranges::find_if(
        sets, [&](const Switches& each) { return !each.empty() && findTried(tried, each) == nullptr; });
    return next == sets.end() ? std::nullopt : std::optional(*next);
}

} // namespace neartie
