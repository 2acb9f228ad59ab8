#include "observation/observation.h"

#include <algorithm>
#include <array>
#include <map>

namespace neartie {
namespace {

void countFailures(const ArmEvidence& evidence, const Cells& cells, Measurement& measurement) {
    // If a background request failed, the condition did not hold as planned.
    AnswerIds failed = filtered(evidence.backgroundOf(cells.front().probe), [&](AnswerId id) {
        return evidence.answer(id).outcome == Outcome::Failed || evidence.answer(id).outcome == Outcome::Cut;
    });
    measurement.failures.of = measurement.tally.answers + failed.size();
    for (const Cell& cell : cells)
        std::ranges::copy_if(cell.answers, std::back_inserter(failed),
                             [&](AnswerId id) { return evidence.answer(id).failed(); });
    measurement.failures.count = failed.size();
    if (!failed.empty())
        measurement.firstFailure = failed.front();
}

} // namespace

std::string_view nameOf(Verdict verdict) {
    constexpr std::array<std::string_view, 4> names{"differs", "inconclusive", "no-difference-seen", "not-measured"};
    return names.at(static_cast<std::size_t>(verdict));
}

Clues cluesWhere(std::initializer_list<std::pair<Clue, bool>> conditions) {
    Clues clues;
    for (const auto& [clue, holds] : conditions)
        if (holds)
            clues.insert(clue);
    return clues;
}

bool Observation::some(Clue clue) const {
    return std::ranges::any_of(differences, [&](const Clues& each) { return each.contains(clue); });
}

bool Observation::every(Clue clue) const {
    return !differences.empty() &&
           std::ranges::all_of(differences, [&](const Clues& each) { return each.contains(clue); });
}

Observation notMeasured(Obstacle obstacle) {
    return {{.obstacle = obstacle}};
}

Observation observeCells(const ArmEvidence& evidence, Cells cells, Condition condition, bool enoughAnswers) {
    if (cells.empty())
        return notMeasured(Obstacle::NoAnswersYet);

    Measurement measurement{.condition = condition, .tally = tallyOf(cells), .enoughAnswers = enoughAnswers};
    countFailures(evidence, cells, measurement);
    measurement.verdict = measurement.tally.differing > 0              ? Verdict::Differs
                          : measurement.firstFailure || !enoughAnswers ? Verdict::Inconclusive
                                                                       : Verdict::NoDifferenceSeen;
    std::vector<std::optional<Pair>> pairs;
    std::ranges::transform(cells, std::back_inserter(pairs), &Cell::clearestPair);
    measurement.clearestPair = evidence.comparer().clearestOf(pairs);
    AnswerIds answers;
    std::vector<Pair> compared;
    for (const Cell& cell : cells) {
        answers.insert(answers.end(), cell.answers.begin(), cell.answers.end());
        std::ranges::copy_if(cell.compared, std::back_inserter(compared), [&](const Pair& pair) {
            return evidence.answer(pair.b).whole() || evidence.compare(pair.a, pair.b).differs();
        });
    }
    measurement.trials = condition.rounds.value_or(roundsWhere(evidence, answers, [](AnswerId) { return true; })).count;
    Observation seen{std::move(measurement), std::move(cells), std::move(compared)};
    seen.strata = againstSolos(evidence, answers);
    return seen;
}

std::vector<Groups> againstSolos(const ArmEvidence& evidence, const AnswerIds& ids) {
    const auto placeOf = [&](AnswerId id) { return std::pair(evidence.roundOf(id).start, evidence.answer(id).prompt); };
    std::map<RoundId, AnswerIds> rounds;
    for (const AnswerId id : evidence.whole(ids))
        rounds[evidence.answer(id).round].push_back(id);

    // The mean of a wide round varies less than a solo answer does, so a round is represented by its last copy.
    std::map<std::pair<StartId, PromptId>, Groups> strata;
    for (const auto& [round, answers] : rounds) {
        const AnswerId last =
            *std::ranges::max_element(answers, {}, [&](AnswerId id) { return evidence.answer(id).copy; });
        strata.try_emplace(placeOf(last), 2).first->second[1].push_back(last);
    }
    for (const AnswerId id : evidence.whole(evidence.solos()))
        if (strata.contains(placeOf(id)))
            strata[placeOf(id)][0].push_back(id);

    // If the server changes with time, the opening's answers would differ from any later ones. So they are left out
    // where the factor's rounds came later, and enough solo answers lie between those.
    constexpr std::size_t EnoughInterleaved = 6;
    for (auto& [place, groups] : strata) {
        const AnswerIds between =
            filtered(groups[0], [&](AnswerId id) { return evidence.roundOf(id).block != OpeningBlock; });
        if (between.size() >= EnoughInterleaved && evidence.roundOf(groups[1].front()).block != OpeningBlock)
            groups[0] = between;
    }

    std::vector<Groups> list;
    list.reserve(strata.size());
    for (auto& stratum : strata)
        list.push_back(std::move(stratum.second));
    return list;
}

} // namespace neartie
