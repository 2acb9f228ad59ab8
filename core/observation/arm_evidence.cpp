#include "observation/arm_evidence.h"

#include "observation/overlap.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace neartie {
namespace {

template <typename T, typename Better>
void keepBest(std::optional<T>& kept, const std::optional<T>& candidate, Better better) {
    if (candidate && (!kept || better(*candidate, *kept)))
        kept = candidate;
}

void count(Share& share, bool holds) {
    share.count += holds ? 1 : 0;
    ++share.of;
}

void countStates(Cell& cell, const ArmEvidence& evidence) {
    // Variants are different requests, so the states of one are counted, and the most that any has is reported.
    std::map<std::string_view, std::set<int>> states;
    std::map<std::string_view, std::map<std::string_view, std::size_t>> texts;
    for (const int id : cell.answers) {
        const RecordedAnswer& answer = evidence.answer(id);
        cell.failed += answer.failed() ? 1 : 0;
        if (const std::optional<int> state = evidence.marks(id).state) {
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

/// Each round against itself, and against the last round that was released in the same way.
void countAgreement(Cell& cell, const ArmEvidence& evidence) {
    std::map<int, std::map<int, int>> rounds;
    for (const int id : cell.answers) {
        // A failed answer gets a state of its own, so that it agrees with nothing.
        rounds[evidence.answer(id).round][evidence.answer(id).copy] = evidence.marks(id).state.value_or(-1 - id);
    }
    std::map<std::pair<int, std::string_view>, const std::map<int, int>*> lastOfKind;
    const auto multiset = [](const std::map<int, int>& copies) {
        std::multiset<int> states;
        for (const auto& copy : copies)
            states.insert(copy.second);
        return states;
    };
    for (const auto& [id, copies] : rounds) {
        const Round& round = evidence.recording().rounds[id];
        keepBest(cell.widthReached, widthReached(evidence.recording(), round), std::greater());
        const std::multiset<int> states = multiset(copies);
        if (copies.size() > 1)
            count(cell.roundsAgreeing, *states.begin() == *states.rbegin());
        if (const auto* last = std::exchange(lastOfKind[{round.start, round.step}], &copies)) {
            count(cell.sameAsMultiset, states == multiset(*last));
            for (const auto& [copy, state] : copies)
                count(cell.sameByCopy, last->contains(copy) && last->at(copy) == state);
        }
    }
    cell.rounds = rounds.size();
}

void addComparison(Cell& cell, const Comparison& against, const Payload& baseline, bool whole) {
    if (whole) {
        count(cell.identicalToSolo, !against.differs());
        count(cell.textChanged, against.firstChar.has_value());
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
    keepBest(cell.maxDrift, against.maxDrift, std::greater());
    keepBest(cell.firstBit, against.firstBit, std::less());
    keepBest(cell.firstFork, against.fork, std::less());
    keepBest(cell.firstChar, against.firstChar, std::less());
}

} // namespace

bool isCounted(const Recording& recording, int id) {
    return recording.answers[id].outcome != Outcome::Abandoned && recording.roundOf(id).step != step::Rejected;
}

Pair pairAt(int a, int b, const Comparison& comparison) {
    return {a, b, comparison.fork.value_or(comparison.firstBit.value_or(0))};
}

std::pair<int, double> clarityOf(const Comparison& comparison) {
    // A fork is easiest to read with some agreement before it.
    const int kind = comparison.fork > 0U   ? 4
                     : comparison.fork      ? 3
                     : comparison.firstChar ? 2
                     : comparison.differs() ? 1
                                            : 0;
    return {kind, comparison.maxDrift.value_or(0)};
}

ArmEvidence::ArmEvidence(const Recording& recording, int arm, std::vector<AnswerFindings>& marks, Comparer& comparer)
    : m_recording(recording), m_arm(arm), m_marks(marks), m_comparer(comparer) {
    const auto met = std::ranges::find_if(
        recording.starts, [&](const Start& start) { return start.arm == arm && !start.engine.empty(); });
    if (met != recording.starts.end())
        m_capabilities = met->capabilities;
    for (int id = 0; id < std::ssize(recording.answers); ++id)
        if (recording.startOf(id).arm == arm && isCounted(recording, id))
            m_all.push_back(id);
    m_solos = filtered(answersOf("repeat"), [&](int id) {
        return recording.roundOf(id).step == step::Opening || recording.roundOf(id).step == step::Between;
    });

    std::map<std::pair<int, int>, std::map<int, AnswerIds>> byState;
    for (const int id : m_solos)
        if (marks[id].state)
            byState[{recording.roundOf(id).start, answer(id).prompt}][*marks[id].state].push_back(id);
    for (const auto& [place, states] : byState)
        m_baselines[place] =
            std::ranges::max_element(states, {}, [](const auto& state) { return state.second.size(); })->second.front();
    const bool hasNeutral = std::ranges::any_of(study().prompts, &std::string::empty, &Prompt::body);
    for (const auto& [place, states] : byState) {
        if (states.size() < 2)
            continue;
        const int one = states.begin()->second.front();
        const bool drawn = std::ranges::any_of(
            states, [&](const auto& state) { return compare(one, state.second.front()).firstChar.has_value(); });
        if (hasNeutral && drawn && study().samplesWithoutSeed(this->arm(), place.second))
            m_sampling.insert(place.second);
    }
    m_solosVary = std::ranges::any_of(
        byState, [&](const auto& place) { return place.second.size() > 1 && !isSamplingRequest(place.first.second); });
    for (int id = 0; id < std::ssize(recording.rounds); ++id) {
        const Round& round = recording.rounds[id];
        std::vector<int>& beside = m_rounds[{round.start, round.prompt}];
        if (round.step != step::WarmUp && round.step != step::Rejected)
            beside.push_back(id);
    }
}

AnswerIds ArmEvidence::answersOf(std::string_view probe, std::string_view step) const {
    return filtered(m_all, [&](int id) {
        const Round& round = m_recording.roundOf(id);
        return !answer(id).background && !isSamplingRequest(round.prompt) && round.probe == probe &&
               (step.empty() || round.step == step);
    });
}

AnswerIds ArmEvidence::backgroundOf(std::string_view probe) const {
    return filtered(m_all, [&](int id) { return answer(id).background && m_recording.roundOf(id).probe == probe; });
}

std::optional<int> ArmEvidence::solo(int start, int prompt) const {
    const auto found = m_baselines.find({start, prompt});
    return found == m_baselines.end() ? std::nullopt : std::optional(found->second);
}

const Comparison& ArmEvidence::compare(int a, int b) const {
    return m_comparer(*answer(a).payload, *answer(b).payload, optionsBetween(m_recording, a, b));
}

std::vector<Cell> ArmEvidence::cells(std::string_view probe, const AnswerIds& ids, const Baseline& baseline) {
    std::map<std::pair<int, int>, AnswerIds> groups;
    for (const int id : ids)
        groups[{answer(id).prompt, m_recording.roundOf(id).width}].push_back(id);
    std::vector<Cell> made;
    made.reserve(groups.size());
    for (auto& group : groups)
        made.push_back(cell(probe, std::move(group.second), baseline));
    return made;
}

Cell ArmEvidence::cell(std::string_view probe, AnswerIds ids, const Baseline& baseline) {
    Cell cell{.probe = std::string(probe),
              .prompt = answer(ids.front()).prompt,
              .width = m_recording.roundOf(ids.front()).width};
    cell.answers = std::move(ids);
    countStates(cell, *this);
    countAgreement(cell, *this);
    std::map<std::pair<int, std::string_view>, int> standIns;
    for (const int id : cell.answers)
        if (answer(id).whole())
            standIns.try_emplace({m_recording.roundOf(id).start, answer(id).variant}, id);

    std::pair<int, double> best{-1, 0};
    for (const int id : cell.answers) {
        std::optional<int> base = baseline ? baseline(id) : soloBeside(id);
        if (const auto standIn = standIns.find({m_recording.roundOf(id).start, answer(id).variant});
            !base && standIn != standIns.end())
            base = standIn->second;
        if (!base || answer(id).outcome == Outcome::Empty)
            continue;
        const Comparison& against = compare(*base, id);
        if (!m_marks[id].baseline) {
            m_marks[id].baseline = base;
            m_marks[id].against = against;
        }
        if (*base == id) {
            // It is in its own state, but it was compared with nothing.
            count(cell.identicalToSolo, true);
            count(cell.textChanged, false);
            continue;
        }
        addComparison(cell, against, *answer(*base).payload, answer(id).whole());
        if (against.differs())
            cell.differing.push_back(pairAt(*base, id, against));
        if (clarityOf(against) > best && (answer(id).whole() || against.differs())) {
            best = clarityOf(against);
            cell.clearestPair = pairAt(*base, id, against);
        }
    }
    return cell;
}

} // namespace neartie
