#include "analysis/coverage.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace neartie {

Coverage coverageOf(const ArmEvidence& evidence) {
    Coverage covered;
    std::map<RoundId, std::optional<int>> widths;
    std::vector<RoundSize> sizes;
    std::set<StartId> starts;
    for (const AnswerId id : evidence.whole(evidence.answers())) {
        const RecordedAnswer& answer = evidence.answer(id);
        const Round& round = evidence.roundOf(id);
        if (answer.background || !round.finished)
            continue;
        if (!widths.contains(answer.round))
            covered.width = std::max(covered.width, widths[answer.round] = widthReached(evidence.recording(), round));
        starts.insert(round.start);
        // Some probes lengthen the prompt, but send that form only alone, which would overstate what batches were tried
        // on.
        if (!answer.variant.empty())
            continue;
        RoundSize& size = sizes.emplace_back(
            RoundSize{widths[answer.round], answer.counts.promptTokens, answer.counts.generatedTokens});
        if (!size.answerTokens && answer.payload->traits().isGenerated && answer.payload->size() > 0)
            size.answerTokens = answer.payload->size();
        covered.promptTokens = std::max(covered.promptTokens, size.promptTokens);
        covered.answerTokens = std::max(covered.answerTokens, size.answerTokens);
    }
    const auto addLargestBy = [&](auto order) {
        if (const auto largest = std::ranges::max_element(sizes, {}, order);
            largest != sizes.end() && std::ranges::count(covered.together, *largest) == 0)
            covered.together.push_back(*largest);
    };
    addLargestBy([](const RoundSize& each) { return std::tie(each.width, each.answerTokens, each.promptTokens); });
    addLargestBy([](const RoundSize& each) { return std::tie(each.answerTokens, each.width, each.promptTokens); });
    addLargestBy([](const RoundSize& each) { return std::tie(each.promptTokens, each.width, each.answerTokens); });
    covered.rounds = widths.size();
    covered.starts = starts.size();
    return covered;
}

} // namespace neartie
