#include "runner/start_past.h"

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

PayloadPtr StartPast::solo(PromptId prompt) const {
    return m_recorder.read([&](const Recording& recording) {
        return firstOpening(recording, prompt, [&](StartId start) { return start == m_start; });
    });
}

PayloadPtr StartPast::reference(PromptId prompt) const {
    return m_recorder.read([&](const Recording& recording) {
        const Start& own = recording.starts[m_start];
        const std::string tokens = valueOf(own.facts, PromptTokensFact);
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
