#include "analysis/decisions.h"

#include <set>

namespace neartie {
namespace {

DecisionFindings decisionsIn(const Recording& recording, std::string probe, const std::vector<Pair>& pairs,
                             std::size_t items) {
    DecisionFindings result{std::move(probe)};
    std::set<PromptId> moved;
    std::set<std::tuple<PromptId, std::string_view, std::string_view>> listed;
    for (const Pair& pair : pairs) {
        const Payload& a = recording.payloadOf(pair.a);
        const Payload& b = recording.payloadOf(pair.b);
        const PromptId prompt = recording.answers[pair.b].prompt;
        const Comparison against = compare(a, b, optionsBetween(recording, pair.a, pair.b));
        if (against.differs())
            moved.insert(prompt);
        result.largestMove = std::max(result.largestMove, against.maxDrift.value_or(0));
        for (std::size_t inA = 0; inA < a.size(); ++inA) {
            const std::optional<std::size_t> inB = b.positionOf(a.label(inA));
            if (!inB || sameToken(a, a.chosen(inA), b, b.chosen(*inB)) ||
                !listed.emplace(prompt, a.label(inA), b.bytes(b.chosen(*inB))).second)
                continue;
            result.changed.push_back({{pair.a, pair.b, inA},
                                      prompt,
                                      std::string(a.label(inA)),
                                      std::string(a.bytes(a.chosen(inA))),
                                      std::string(b.bytes(b.chosen(*inB))),
                                      a.margin(inA),
                                      b.margin(*inB)});
        }
    }
    result.itemsMoved = {moved.size(), items};
    return result;
}

} // namespace

void sumUpDecisions(const Recording& recording, Findings& findings) {
    if (!recording.study.answers().hasOptions)
        return;
    for (ArmFindings& arm : findings.arms) {
        for (const ProbeFindings& probe : arm.probes) {
            std::vector<Pair> pairs;
            std::set<PromptId> items;
            for (const Cell& cell : arm.cells) {
                if (cell.probe == probe.name) {
                    items.insert(cell.prompt);
                    pairs.insert(pairs.end(), cell.differing.begin(), cell.differing.end());
                }
            }
            if (!items.empty())
                arm.decisions.push_back(decisionsIn(recording, probe.name, pairs, items.size()));
        }
    }
    for (const ArmComparison& comparison : findings.comparisons)
        findings.arms[comparison.arm].decisions.push_back(
            decisionsIn(recording, "control", comparison.pairs, comparison.pairs.size()));
}

} // namespace neartie
