#include "observation/arm_evidence.h"

#include <algorithm>
#include <map>

namespace neartie {

States numberStates(const Recording& recording) {
    AnswerIds ids;
    for (const AnswerId id : recording.answers.ids())
        if (recording.answers[id].whole() && !recording.answers[id].background)
            ids.push_back(id);
    std::ranges::stable_sort(ids, {}, [&](AnswerId id) {
        return std::pair(recording.roundOf(id).step != step::Opening, recording.startOf(id).arm);
    });

    States states(recording.answers.size());
    std::map<std::pair<PromptId, std::string_view>, std::map<Digest, int>> byRequest;
    for (const AnswerId id : ids) {
        auto& known = byRequest[{recording.answers[id].prompt, recording.answers[id].variant}];
        states[id] = known.try_emplace(recording.payloadOf(id).fingerprint(), known.size()).first->second;
    }
    return states;
}

bool isCounted(const Recording& recording, AnswerId id) {
    return recording.answers[id].outcome != Outcome::Abandoned && recording.roundOf(id).step != step::Rejected;
}

ArmEvidence::ArmEvidence(Comparer& comparer, const States& states, ArmId arm)
    : m_comparer(comparer), m_states(states), m_arm(arm) {
    const auto met = std::ranges::find_if(recording().starts,
                                          [&](const Start& start) { return start.arm == arm && start.metServer(); });
    if (met != recording().starts.end())
        m_capabilities = met->capabilities;

    for (const AnswerId id : recording().answers.ids())
        if (recording().startOf(id).arm == arm && isCounted(recording(), id))
            m_all.push_back(id);
    for (const RoundId id : recording().rounds.ids()) {
        const Round& round = recording().rounds[id];
        std::vector<RoundId>& beside = m_rounds[{round.start, round.prompt}];
        if (round.step != step::WarmUp && round.step != step::Rejected)
            beside.push_back(id);
    }
    readSolos();
}

void ArmEvidence::readSolos() {
    m_solos = filtered(m_all, [&](AnswerId id) { return roundOf(id).isSolo() && !answer(id).background; });
    std::map<std::pair<StartId, PromptId>, std::map<int, AnswerIds>> byState;
    for (const AnswerId id : whole(m_solos))
        byState[{roundOf(id).start, answer(id).prompt}][*stateOf(id)].push_back(id);

    // An unseeded request is left out only if another prompt remains to judge the server by.
    const bool hasOwnRequest = !std::ranges::all_of(study().prompts, &Prompt::isSentAsItIs);
    for (const auto& [place, states] : byState) {
        m_baselines[place] =
            std::ranges::max_element(states, {}, [](const auto& state) { return state.second.size(); })->second.front();
        const AnswerId one = states.begin()->second.front();
        const auto hasOtherText = [&](const auto& state) {
            return compare(one, state.second.front()).firstChar.has_value();
        };
        if (hasOwnRequest && states.size() > 1 && study().samplesWithoutSeed(arm(), place.second) &&
            std::ranges::any_of(states, hasOtherText))
            m_unseeded.insert(place.second);
    }
    m_solosVary = std::ranges::any_of(byState, [&](const auto& place) {
        return place.second.size() > 1 && !m_unseeded.contains(place.first.second);
    });
}

AnswerIds ArmEvidence::answersOf(std::string_view probe, std::string_view step) const {
    return filtered(m_all, [&](AnswerId id) {
        const Round& round = roundOf(id);
        return !answer(id).background && !m_unseeded.contains(round.prompt) &&
               (probe.empty() || round.probe == probe) && (step.empty() || round.step == step);
    });
}

AnswerIds ArmEvidence::backgroundOf(std::string_view probe) const {
    return filtered(m_all, [&](AnswerId id) { return answer(id).background && roundOf(id).probe == probe; });
}

AnswerIds ArmEvidence::whole(AnswerIds ids) const {
    return filtered(std::move(ids), [&](AnswerId id) { return answer(id).whole(); });
}

std::optional<AnswerId> ArmEvidence::solo(StartId start, PromptId prompt) const {
    const auto found = m_baselines.find({start, prompt});
    return found == m_baselines.end() ? std::nullopt : std::optional(found->second);
}

bool ArmEvidence::haveSolos(const AnswerIds& ids) const {
    return std::ranges::all_of(ids, [&](AnswerId id) { return soloBeside(id).has_value(); });
}

} // namespace neartie
