#include "analysis/chance.h"

#include "analysis/attempts.h"
#include "stats/statistics.h"

#include <algorithm>
#include <map>
#include <set>

namespace neartie {
namespace {

/// How many of some answers differ, counted by answer and by round.
struct Rates {
    Share answers, rounds;

    Rates& operator+=(const Rates& other) {
        answers = {answers.count + other.answers.count, answers.of + other.answers.of};
        rounds = {rounds.count + other.rounds.count, rounds.of + other.rounds.of};
        return *this;
    }
};

Rates ratesOf(const ArmEvidence& evidence, const std::vector<Pair>& pairs,
              const std::function<bool(const Pair&)>& differs) {
    Rates rates;
    std::map<RoundId, bool> rounds;
    for (const Pair& pair : pairs) {
        const bool counts = differs(pair);
        rates.answers.add(counts);
        rounds[evidence.answer(pair.b).round] |= counts;
    }
    for (const auto& round : rounds)
        rates.rounds.add(round.second);
    return rates;
}

double pOfMore(Share under, Share elsewhere) {
    return fisherP(under.count, under.of, elsewhere.count, elsewhere.of);
}

/// The answers that came alone with nothing done to them, each with its start's commonest solo answer.
std::vector<Pair> soloPairs(const ArmEvidence& evidence) {
    std::vector<Pair> pairs;
    for (const AnswerId id : evidence.whole(evidence.answersOf(probe::Repeat)))
        if (const std::optional<AnswerId> solo = evidence.soloFor(id); solo && evidence.roundOf(id).isSolo())
            pairs.push_back({*solo, id});
    return pairs;
}

/// There are two references. Solo answers are free of every factor, but few. All other answers together are many, but
/// may hold another cause. The better of the two counts, and its p is doubled for that choice.
double chanceP(const Rates& factor, const Rates& solos, const Rates& others) {
    // The answers of one round can share a fault, so the difference must also be seen round by round.
    if (factor.rounds.count < 2 ||
        std::min(pOfMore(factor.rounds, solos.rounds), pOfMore(factor.rounds, others.rounds)) > Significance)
        return 1;
    return 2 * std::min(pOfMore(factor.answers, solos.answers), pOfMore(factor.answers, others.answers));
}

/// An investigation sends long prompts and answers mostly in batches, and short ones alone. Noise that only the long
/// ones meet would then look like a factor. So the factor must also hold against the solo answers to its own prompts.
bool holdsAtItsOwnPrompts(const ArmEvidence& evidence, std::vector<Pair> underFactor) {
    const auto differs = [&](const Pair& pair) { return evidence.compare(pair.a, pair.b).differs(); };
    std::set<PromptId> prompts;
    for (const Pair& pair : underFactor)
        if (differs(pair))
            prompts.insert(evidence.answer(pair.b).prompt);
    std::vector<Pair> solos = soloPairs(evidence);
    for (std::vector<Pair>* pairs : {&underFactor, &solos})
        std::erase_if(*pairs, [&](const Pair& pair) { return !prompts.contains(evidence.answer(pair.b).prompt); });
    return pOfMore(ratesOf(evidence, underFactor, differs).rounds, ratesOf(evidence, solos, differs).rounds) <=
           Significance;
}

} // namespace

void testAgainstChance(const ArmEvidence& evidence, std::span<const std::string> factors, ArmObservations& seen) {
    const auto differs = [&](const Pair& pair) {
        return evidence.compare(pair.a, pair.b).differs() && !seen.isExplained(pair);
    };
    const Rates solos = ratesOf(evidence, soloPairs(evidence), differs);
    std::map<std::string, Rates> open;
    for (const std::string& factor : factors)
        if (const std::vector<Pair>& pairs = seen.of(factor).underFactor; !pairs.empty())
            open[factor] = ratesOf(evidence, pairs, differs);

    // Holm's method: the clearest factor is tested first. Once it holds, its answers leave the others' reference.
    while (!open.empty()) {
        std::pair<double, std::string> clearest{1, open.begin()->first};
        for (const auto& [factor, rates] : open) {
            Rates others = solos;
            // A fault that moves only logprobs cannot show in answers that have none.
            for (const auto& other : open)
                if (other.first != factor && !seen.of(other.first).comparesOnlyText)
                    others += other.second;
            clearest = std::min(clearest, {chanceP(rates, solos, others), factor});
        }
        if (clearest.first * static_cast<double>(open.size()) > Significance)
            break;
        open.erase(clearest.second);
    }
    for (const std::string& factor : factors) {
        Observation& own = seen.byProbe.at(factor);
        const bool tested = !own.underFactor.empty() && evidence.study().investigation && !actsOncePerStart(factor);
        if (open.contains(factor) || (tested && !holdsAtItsOwnPrompts(evidence, own.underFactor)))
            own.clues.insert(Clue::MayBeChance);
    }
}

double pOfTextChanges(const ArmEvidence& evidence, const std::vector<Pair>& pairs) {
    const auto changesText = [&](const Pair& pair) { return evidence.compare(pair.a, pair.b).firstChar.has_value(); };
    return pOfMore(ratesOf(evidence, pairs, changesText).answers,
                   ratesOf(evidence, soloPairs(evidence), changesText).answers);
}

} // namespace neartie
