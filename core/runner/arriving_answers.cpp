#include "runner/arriving_answers.h"

#include <algorithm>

namespace neartie {

void ArrivingAnswers::apply(const LiveUpdate& update) {
    if (std::exchange(m_round, update.round).id != update.round.id)
        m_copies.clear();
    for (const LiveTokens& arrived : update.copies) {
        PayloadBuilder longer;
        if (m_copies.contains(arrived.copy) && !arrived.isFromTheStart)
            longer.append(*m_copies[arrived.copy]);
        longer.append(*arrived.payload);
        m_copies[arrived.copy] = std::move(longer).build();
    }
}

Recording ArrivingAnswers::addedTo(Recording recording) const {
    if (m_copies.empty() || m_round.id >= std::ssize(recording.rounds) || recording.rounds[m_round.id].finished)
        return recording;
    Round& round = recording.rounds[m_round.id];
    for (const auto& [copy, payload] : m_copies) {
        if (std::ranges::count(round.answers, copy, [&](AnswerId id) { return recording.answers[id].copy; }) > 0)
            continue;
        round.answers.push_back(recording.answers.nextId());
        recording.answers.push_back({{.outcome = Outcome::Abandoned, .payload = payload},
                                     m_round.id,
                                     copy,
                                     round.prompt,
                                     m_round.background.at(copy)});
    }
    return recording;
}

} // namespace neartie
