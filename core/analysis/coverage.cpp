#include "analysis/coverage.h"

#include <algorithm>
#include <set>

namespace neartie {

Coverage coverageOf(const ArmEvidence& evidence) {
    Coverage covered;
    std::set<RoundId> rounds;
    std::set<StartId> starts;
    for (const AnswerId id : evidence.whole(evidence.answers())) {
        const RecordedAnswer& answer = evidence.answer(id);
        const Round& round = evidence.roundOf(id);
        if (answer.background || !round.finished)
            continue;
        if (rounds.insert(answer.round).second)
            covered.width = std::max(covered.width, widthReached(evidence.recording(), round));
        starts.insert(round.start);
        // Some probes lengthen the prompt, but send that form only alone, which would overstate what batches were tried
        // on.
        if (!answer.variant.empty())
            continue;
        covered.promptTokens = std::max(covered.promptTokens, answer.counts.promptTokens);
        covered.answerTokens = std::max(covered.answerTokens, answer.counts.generatedTokens);
        if (!answer.counts.generatedTokens && answer.payload->traits().isGenerated && answer.payload->size() > 0)
            covered.answerTokens = std::max(covered.answerTokens, std::optional<std::int64_t>(answer.payload->size()));
    }
    covered.rounds = rounds.size();
    covered.starts = starts.size();
    return covered;
}

} // namespace neartie
