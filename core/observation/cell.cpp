#include "observation/cell.h"

#include "observation/witnesses.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace neartie {
namespace {

template <typename T>
void keepLeast(std::optional<T>& kept, const std::optional<T>& candidate) {
    if (candidate && (!kept || candidate < kept))
        kept = candidate;
}

void countStates(Cell& cell, const ArmEvidence& evidence) {
    // Each variant is another request, so its states are counted apart. The cell reports the most that any has.
    std::map<std::string_view, std::set<int>> states;
    std::map<std::string_view, std::map<std::string_view, std::size_t>> texts;
    for (const AnswerId id : cell.answers) {
        const RecordedAnswer& answer = evidence.answer(id);
        cell.failed += answer.failed() ? 1 : 0;
        if (const std::optional<int> state = evidence.stateOf(id)) {
            states[answer.variant].insert(*state);
            ++texts[answer.variant][answer.payload->text()];
            cell.states = std::max(cell.states, states[answer.variant].size());
            cell.texts = std::max(cell.texts, texts[answer.variant].size());
            ++cell.commonestText.of;
        }
    }
    for (const auto& variant : texts)
        cell.commonestText.count +=
            std::ranges::max_element(variant.second, {}, [](const auto& text) { return text.second; })->second;
}

/// Compares the copies of each round with each other, and with the last round that was released in the same way.
void countAgreement(Cell& cell, const ArmEvidence& evidence) {
    using StatesByCopy = std::map<int, int>;
    std::map<RoundId, StatesByCopy> rounds;
    for (const AnswerId id : cell.answers) {
        // A failed answer gets a state of its own, so that it agrees with nothing.
        rounds[evidence.answer(id).round][evidence.answer(id).copy] = evidence.stateOf(id).value_or(-1 - id);
    }
    std::map<std::pair<StartId, std::string_view>, const StatesByCopy*> lastOfKind;
    const auto multiset = [](const StatesByCopy& copies) {
        std::multiset<int> states;
        for (const auto& copy : copies)
            states.insert(copy.second);
        return states;
    };
    for (const auto& [id, copies] : rounds) {
        const Round& round = evidence.recording().rounds[id];
        cell.widthReached = std::max(cell.widthReached, widthReached(evidence.recording(), round));
        const std::multiset<int> states = multiset(copies);
        if (copies.size() > 1)
            cell.roundsAgreeing.add(*states.begin() == *states.rbegin());
        if (const auto* last = std::exchange(lastOfKind[{round.start, round.step}], &copies)) {
            cell.sameAsMultiset.add(states == multiset(*last));
            for (const auto& [copy, state] : copies)
                cell.sameByCopy.add(last->contains(copy) && last->at(copy) == state);
        }
    }
    cell.rounds = rounds.size();
}

void addComparison(Cell& cell, const Comparison& against, const Payload& baseline, bool whole) {
    // A cut answer can show that the text changed, but not that it stayed.
    if (whole || against.firstChar)
        cell.textChanged.add(against.firstChar.has_value());
    if (whole) {
        cell.identicalToSolo.add(!against.differs());
        if (against.evidence != Grade::Text) {
            cell.tokensKept.count += against.fork.value_or(baseline.size());
            cell.tokensKept.of += baseline.size();
        }
    }
    if (against.meanDrift) {
        const auto before = static_cast<double>(cell.positionsCompared);
        const auto added = static_cast<double>(against.positionsCompared);
        cell.meanDrift = (cell.meanDrift.value_or(0) * before + *against.meanDrift * added) / (before + added);
        cell.positionsCompared += against.positionsCompared;
    }
    cell.largestChange = std::max(cell.largestChange, against.change());
    cell.maxDrift = std::max(cell.maxDrift, against.maxDrift);
    keepLeast(cell.minCosine, against.minCosine);
    keepLeast(cell.firstBit, against.firstBit);
    keepLeast(cell.firstFork, against.fork);
    keepLeast(cell.firstChar, against.firstChar);
}

void compareWithBaselines(Cell& cell, const ArmEvidence& evidence, const Baseline& baseline) {
    const Baseline fallback = firstAmong(evidence, cell.answers);
    std::vector<std::optional<Pair>> candidates;
    for (const AnswerId id : cell.answers) {
        std::optional<AnswerId> base = baseline ? baseline(id) : evidence.soloFor(id);
        base = base ? base : fallback(id);
        if (!base || evidence.answer(id).outcome == Outcome::Empty)
            continue;
        const Comparison& against = evidence.compare(*base, id);
        const Pair pair = cell.compared.emplace_back(pairAt(*base, id, against));
        if (*base == id) {
            // The baseline counts as identical, but no position of it was compared with anything.
            cell.identicalToSolo.add(true);
            cell.textChanged.add(false);
            continue;
        }
        addComparison(cell, against, *evidence.answer(*base).payload, evidence.answer(id).whole());
        if (against.differs())
            cell.differing.push_back(pair);
        if (evidence.answer(id).whole() || against.differs())
            candidates.emplace_back(pair);
    }
    cell.clearestPair = evidence.comparer().clearestOf(candidates);
}

} // namespace

Cells cellsOf(const ArmEvidence& evidence, std::string_view probe, const AnswerIds& ids, const Baseline& baseline) {
    std::map<std::pair<PromptId, int>, AnswerIds> groups;
    for (const AnswerId id : ids)
        groups[{evidence.answer(id).prompt, evidence.roundOf(id).width}].push_back(id);
    Cells cells;
    for (auto& [place, answers] : groups) {
        Cell& cell = cells.emplace_back(Cell{
            .probe = std::string(probe), .prompt = place.first, .width = place.second, .answers = std::move(answers)});
        countStates(cell, evidence);
        countAgreement(cell, evidence);
        compareWithBaselines(cell, evidence, baseline);
    }
    return cells;
}

Baseline firstAmong(const ArmEvidence& evidence, const AnswerIds& candidates) {
    using Place = std::tuple<StartId, PromptId, std::string_view>;
    const auto placeOf = [&evidence](AnswerId id) {
        return Place(evidence.roundOf(id).start, evidence.answer(id).prompt, evidence.answer(id).variant);
    };
    std::map<Place, AnswerId> firsts;
    for (const AnswerId id : evidence.whole(candidates))
        firsts.try_emplace(placeOf(id), id);
    return [placeOf, firsts = std::move(firsts)](AnswerId id) {
        const auto found = firsts.find(placeOf(id));
        return found == firsts.end() ? std::nullopt : std::optional(found->second);
    };
}

Baseline commonestAmong(const ArmEvidence& evidence, const AnswerIds& candidates) {
    const auto keyOf = [&](AnswerId id) {
        return std::tuple(evidence.roundOf(id).start, evidence.answer(id).prompt,
                          std::string_view(evidence.answer(id).variant), evidence.stateOf(id));
    };
    std::map<decltype(keyOf({})), std::size_t> counts;
    for (const AnswerId id : candidates)
        ++counts[keyOf(id)];
    AnswerIds commonestFirst = candidates;
    std::ranges::stable_sort(commonestFirst, std::greater(), [&](AnswerId id) { return counts[keyOf(id)]; });
    return firstAmong(evidence, commonestFirst);
}

std::vector<Pair> differingIn(const Cells& cells) {
    std::vector<Pair> pairs;
    for (const Cell& cell : cells)
        pairs.insert(pairs.end(), cell.differing.begin(), cell.differing.end());
    return pairs;
}

Tally tallyOf(const Cells& cells) {
    Tally tally;
    for (const Cell& cell : cells) {
        tally.answers += cell.answers.size();
        tally.failed += cell.failed;
        tally.rounds += cell.rounds;
        tally.differing += cell.differing.size();
        tally.textChanged += cell.textChanged.count;
        tally.largestChange = std::max(tally.largestChange, cell.largestChange);
        tally.positionsCompared += cell.positionsCompared;
        tally.maxDrift = std::max(tally.maxDrift, cell.maxDrift.value_or(0));
        keepLeast(tally.minCosine, cell.minCosine);
        keepLeast(tally.firstBit, cell.firstBit);
        keepLeast(tally.firstFork, cell.firstFork);
        keepLeast(tally.firstChar, cell.firstChar);
    }
    return tally;
}

} // namespace neartie
