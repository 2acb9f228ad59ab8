#include "observation/arm_evidence.h"

#include "observation/freshness.h"

#include <algorithm>
#include <map>

namespace neartie {

namespace {

/// Numbers the states of the answers to one request.
class StateNumberer {
public:
    int stateOf(const Payload& payload) {
        const auto [known, added] = m_byFingerprint.try_emplace(payload.fingerprint(), 0);
        if (added)
            known->second = join(payload);
        return known->second;
    }

private:
    /// A logprob that one answer lacks is no difference, so an answer with gaps joins the first state whose members all
    /// agree with it.
    int join(const Payload& payload) {
        m_anyGaps = m_anyGaps || payload.hasGaps();
        std::vector<int>& candidates = m_byText[payload.text()];
        const auto agrees = [&](const Payload* member) {
            return (payload.hasGaps() || member->hasGaps()) && !compare(*member, payload).differs();
        };
        const auto own = !m_anyGaps ? candidates.end() : std::ranges::find_if(candidates, [&](int state) {
            return std::ranges::all_of(m_members[state], agrees);
        });
        const int state = own != candidates.end() ? *own : candidates.emplace_back(static_cast<int>(m_members.size()));
        m_members.resize(std::max<std::size_t>(m_members.size(), state + 1));
        if (m_members[state].size() < MostMembersCompared)
            m_members[state].push_back(&payload);
        return state;
    }

    // Under speculation every answer has other gaps, and comparing each with all would take quadratic time.
    static constexpr std::size_t MostMembersCompared = 32;

    std::map<Digest, int> m_byFingerprint;
    std::map<std::string_view, std::vector<int>> m_byText;
    std::vector<std::vector<const Payload*>> m_members;
    bool m_anyGaps = false;
};

} // namespace

States numberStates(const Recording& recording) {
    AnswerIds ids;
    for (const AnswerId id : recording.answers.ids())
        if (recording.answers[id].whole() && !recording.answers[id].background)
            ids.push_back(id);
    std::ranges::stable_sort(ids, {}, [&](AnswerId id) {
        return std::pair(recording.roundOf(id).step != step::Opening, recording.startOf(id).arm);
    });

    States states(recording.answers.size());
    std::map<std::pair<PromptId, std::string_view>, StateNumberer> byRequest;
    for (const AnswerId id : ids)
        states[id] =
            byRequest[{recording.answers[id].prompt, recording.answers[id].variant}].stateOf(recording.payloadOf(id));
    return states;
}

bool wasMadeGood(const Recording& recording, const Start& start) {
    return start.status != Status::Finished && std::ranges::any_of(recording.starts, [&](const Start& other) {
               return other.arm == start.arm && other.pass == start.pass && other.status == Status::Finished;
           });
}

ArmEvidence::ArmEvidence(Comparer& comparer, const States& states, ArmId arm)
    : m_comparer(comparer), m_states(states), m_arm(arm) {
    const auto met = std::ranges::find_if(recording().starts,
                                          [&](const Start& start) { return start.arm == arm && start.metServer(); });
    if (met != recording().starts.end())
        m_capabilities = met->capabilities;

    const std::set<AnswerId> replayed = replayedAnswers(recording(), arm);
    m_replayed = replayed.size();
    for (const AnswerId id : recording().answers.ids())
        if (recording().startOf(id).arm == arm && answer(id).outcome != Outcome::Abandoned &&
            roundOf(id).step != step::Rejected && !replayed.contains(id))
            m_all.push_back(id);
    for (const RoundId id : recording().rounds.ids()) {
        const Round& round = recording().rounds[id];
        std::vector<RoundId>& beside = m_rounds[{round.start, round.prompt}];
        if (round.step != step::WarmUp && round.step != step::Rejected)
            beside.push_back(id);
    }
    readSolos();
    dropFailuresMadeGood();
}

void ArmEvidence::dropFailuresMadeGood() {
    const auto isMadeGood = [&](AnswerId id) {
        const Start& start = recording().startOf(id);
        if (!answer(id).failed() || start.status != Status::Failed || !wasMadeGood(recording(), start))
            return false;
        // A difference in the part that did arrive still counts.
        return !answer(id).variant.empty() || answer(id).background || !soloFor(id) ||
               !compare(*soloFor(id), id).differs();
    };
    std::erase_if(m_all, isMadeGood);
    std::erase_if(m_solos, isMadeGood);
}

bool ArmEvidence::plainAnswersVary() const {
    std::map<std::pair<StartId, PromptId>, std::set<int>> states;
    for (const AnswerId id : whole(answersAt(step::Plain)))
        states[{roundOf(id).start, answer(id).prompt}].insert(*stateOf(id));
    return std::ranges::any_of(states, [](const auto& place) { return place.second.size() > 2; });
}

bool ArmEvidence::drawsAnewEachTime(const AnswerIds& solos) const {
    std::set<std::string_view> texts;
    for (const AnswerId id : solos)
        texts.insert(answer(id).payload->text());
    return texts.size() > 2 && texts.size() * 4 >= solos.size() * 3 &&
           std::ranges::none_of(solos, [&](AnswerId id) { return answer(id).counts.draftedTokens > 0; });
}

void ArmEvidence::readSolos() {
    m_solos = filtered(m_all, [&](AnswerId id) { return roundOf(id).isSolo() && !answer(id).background; });
    std::map<std::pair<StartId, PromptId>, std::map<int, AnswerIds>> byState;
    for (const AnswerId id : whole(m_solos)) {
        byState[{roundOf(id).start, answer(id).prompt}][*stateOf(id)].push_back(id);
        m_wholeSolos[{roundOf(id).start, answer(id).prompt}].push_back(id);
    }

    // A pasted request is left out only if another prompt remains to judge the server by.
    const bool hasOwnRequest = !std::ranges::all_of(study().prompts, &Prompt::isSentAsItIs);
    const bool ownRepeats = std::ranges::none_of(byState, [&](const auto& place) {
        return place.second.size() > 1 && !study().prompts[place.first.second].isAsClientsSend();
    });
    for (const auto& [place, states] : byState) {
        m_baselines[place] =
            std::ranges::max_element(states, {}, [](const auto& state) { return state.second.size(); })->second.front();
        const AnswerId one = states.begin()->second.front();
        const auto hasOtherText = [&](const auto& state) {
            return compare(one, state.second.front()).firstChar.has_value();
        };
        if (!hasOwnRequest || !study().prompts[place.second].isAsClientsSend() ||
            std::ranges::none_of(states, hasOtherText))
            continue;
        if (study().samplesWithoutSeed(arm(), place.second) || plainAnswersVary()) {
            m_sampled.insert(place.second);
        } else if (ownRepeats && study().samples(arm(), place.second) && drawsAnewEachTime(m_wholeSolos[place])) {
            m_sampled.insert(place.second);
            m_ignoresSeed = true;
        }
    }
    m_solosVary = std::ranges::any_of(
        byState, [&](const auto& place) { return place.second.size() > 1 && !m_sampled.contains(place.first.second); });
}

AnswerIds ArmEvidence::answersOf(std::string_view probe, std::string_view step) const {
    return filtered(m_all, [&](AnswerId id) {
        const Round& round = roundOf(id);
        return !answer(id).background && !m_sampled.contains(answer(id).prompt) &&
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

const AnswerIds& ArmEvidence::solosFor(AnswerId id) const {
    static const AnswerIds none;
    const auto found = m_wholeSolos.find({roundOf(id).start, answer(id).prompt});
    return found == m_wholeSolos.end() ? none : found->second;
}

std::map<PromptId, AnswerIds> ArmEvidence::answersInSoloStates() const {
    std::set<std::pair<PromptId, int>> soloStates;
    for (const AnswerId id : whole(m_solos))
        soloStates.emplace(answer(id).prompt, *stateOf(id));
    std::map<PromptId, AnswerIds> answers;
    for (const AnswerId id : whole(answersOf({})))
        if (answer(id).variant.empty() && soloStates.contains({answer(id).prompt, *stateOf(id)}))
            answers[answer(id).prompt].push_back(id);
    return answers;
}

bool ArmEvidence::haveSolos(const AnswerIds& ids) const {
    return std::ranges::all_of(ids, [&](AnswerId id) { return soloFor(id).has_value(); });
}

} // namespace neartie
