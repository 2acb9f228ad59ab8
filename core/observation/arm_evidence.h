#pragma once

#include "observation/comparer.h"

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

namespace neartie {

/// Each answer's state. States are numbered within a prompt and variant, across arms, with the solo answers' first. An
/// answer that is not whole, or is in the background, has none.
using States = IdVector<AnswerId, std::optional<int>>;
States numberStates(const Recording& recording);

/// Whether a later start of the same pass finished what this one could not.
bool wasMadeGood(const Recording& recording, const Start& start);

template <typename Predicate>
AnswerIds filtered(AnswerIds ids, Predicate keep) {
    std::erase_if(ids, [&](AnswerId id) { return !keep(id); });
    return ids;
}

/// A read-only view of one arm's part of a recording. Every probe gets the same one, so none can affect another.
class ArmEvidence {
public:
    ArmEvidence(Comparer& comparer, const States& states, ArmId arm);

    const Recording& recording() const { return m_comparer.recording(); }
    const Study& study() const { return recording().study; }
    const Arm& arm() const { return study().arms[m_arm]; }
    ArmId id() const { return m_arm; }
    /// Of the first start that met its server.
    const Capabilities& capabilities() const { return m_capabilities; }

    const RecordedAnswer& answer(AnswerId id) const { return recording().answers[id]; }
    const Round& roundOf(AnswerId id) const { return recording().roundOf(id); }
    std::optional<int> stateOf(AnswerId id) const { return m_states[id]; }
    /// A request that is sent as it is cannot ask for a cold read.
    bool readsCold(AnswerId id) const {
        return m_capabilities.coldRead && !study().prompts[answer(id).prompt].isSentAsItIs();
    }

    /// Every answer of the arm that is evidence, failed ones included. Left out are those that Neartie abandoned or
    /// sent again, those that a gateway replayed, and the failures of a server that died, once a resumed run has made
    /// them good.
    const AnswerIds& answers() const { return m_all; }
    std::size_t replayed() const { return m_replayed; }
    /// The answers that a probe compares, or those of one of its steps. With no name, those of every probe.
    AnswerIds answersOf(std::string_view probe, std::string_view step = {}) const;
    /// The same for a step that only one probe has.
    AnswerIds answersAt(std::string_view step) const { return answersOf({}, step); }
    AnswerIds backgroundOf(std::string_view probe) const;
    AnswerIds whole(AnswerIds ids) const;
    /// The rounds with this round's start and prompt, in order, without warm-up requests and rejected ones.
    const std::vector<RoundId>& roundsOfSamePrompt(const Round& round) const {
        return m_rounds.at({round.start, round.prompt});
    }

    /// The answers of solo rounds; see Round::isSolo.
    const AnswerIds& solos() const { return m_solos; }
    /// A solo answer in the start's commonest state.
    std::optional<AnswerId> solo(StartId start, PromptId prompt) const;
    std::optional<AnswerId> soloFor(AnswerId id) const { return solo(roundOf(id).start, answer(id).prompt); }
    /// The whole solo answers with this answer's start and prompt, in order.
    const AnswerIds& solosFor(AnswerId id) const;
    /// For each prompt, in order: the answers to its own request, under any probe, whose state some solo answer has
    /// too.
    std::map<PromptId, AnswerIds> answersInSoloStates() const;
    /// Whether each of these answers has a solo answer to be compared with.
    bool haveSolos(const AnswerIds& ids) const;
    /// Whether solo answers differ within a start, so that the noise floor is above zero.
    bool solosVary() const { return m_solosVary; }

    /// Whether a pasted request was seen to draw its tokens: it samples with no seed, or the server's own samplers draw
    /// for every plain request. That would make every probe differ, so `answersOf` leaves its answers out. `solos` and
    /// `answers` have them.
    bool hasSampledRequest() const { return !m_sampled.empty(); }

    /// Whether one of them has a seed, which so has no effect.
    bool ignoresSeed() const { return m_ignoresSeed; }

    const Comparison& compare(AnswerId a, AnswerId b) const { return m_comparer(a, b); }
    Comparer& comparer() const { return m_comparer; }

private:
    void readSolos();
    /// Whether they have three states or more. Two may be one glitch, or one lasting change.
    bool plainAnswersVary() const;
    /// Whether nearly every solo answer has a text of its own, with no draft that could account for that.
    bool drawsAnewEachTime(const AnswerIds& solos) const;
    void dropFailuresMadeGood();

    Comparer& m_comparer;
    const States& m_states;
    ArmId m_arm;
    Capabilities m_capabilities;
    AnswerIds m_all;
    AnswerIds m_solos;
    std::map<std::pair<StartId, PromptId>, AnswerId> m_baselines;
    std::map<std::pair<StartId, PromptId>, std::vector<RoundId>> m_rounds;
    std::map<std::pair<StartId, PromptId>, AnswerIds> m_wholeSolos;
    std::set<PromptId> m_sampled;
    std::size_t m_replayed = 0;
    bool m_solosVary = false;
    bool m_ignoresSeed = false;
};

} // namespace neartie
