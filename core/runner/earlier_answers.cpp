#include "runner/earlier_answers.h"

#include <algorithm>

namespace neartie {
namespace {

PayloadPtr firstOpening(const Recording& recording, PromptId prompt, const std::function<bool(StartId start)>& accept) {
    for (const Round& round : recording.rounds)
        if (round.prompt == prompt && round.step == step::Opening && !round.answers.empty() && accept(round.start) &&
            recording.answers[round.answers.front()].whole())
            return recording.answers[round.answers.front()].payload;
    return nullptr;
}

} // namespace

PayloadPtr RecordedEarlierAnswers::solo(PromptId prompt) const {
    return m_recorder.read([&](const Recording& recording) {
        return firstOpening(recording, prompt, [&](StartId start) { return start == m_start; });
    });
}

std::set<std::string> RecordedEarlierAnswers::texts(PromptId prompt, std::string_view step) const {
    return m_recorder.read([&](const Recording& recording) {
        std::set<std::string> found;
        for (const Round& round : recording.rounds)
            if (round.start == m_start && round.prompt == prompt && round.step == step)
                for (const AnswerId id : round.answers)
                    if (recording.answers[id].whole())
                        found.insert(recording.payloadOf(id).text());
        return found;
    });
}

bool RecordedEarlierAnswers::wasSent(PromptId prompt, std::string_view step) const {
    return m_recorder.read([&](const Recording& recording) {
        return std::ranges::any_of(recording.rounds, [&](const Round& round) {
            return round.start == m_start && round.prompt == prompt && round.step == step;
        });
    });
}

PayloadPtr RecordedEarlierAnswers::reference(PromptId prompt) const {
    return m_recorder.read([&](const Recording& recording) {
        const Start& own = recording.starts[m_start];
        const std::string tokens = valueOf(own.facts, PromptTokensFact);
        if (m_baseline != nullptr) {
            const std::vector<Prompt>& prompts = m_baseline->study.prompts;
            const auto same =
                idAt<PromptId>(std::ranges::find(prompts, recording.study.prompts[prompt]) - prompts.begin());
            if (PayloadPtr answer = firstOpening(*m_baseline, same, [&](StartId index) {
                    const Start& start = m_baseline->starts[index];
                    return start.arm == ControlArm && !tokens.empty() &&
                           valueOf(start.facts, PromptTokensFact) == tokens;
                }))
                return answer;
        }
        return firstOpening(recording, prompt, [&](StartId index) {
            // Another arm's ids mean the same only if it has this vocabulary.
            const Start& start = recording.starts[index];
            const bool related = recording.study.arms[start.arm].compare && recording.study.arms[own.arm].compare;
            return start.arm == own.arm ||
                   (related && !tokens.empty() && valueOf(start.facts, PromptTokensFact) == tokens);
        });
    });
}

} // namespace neartie
