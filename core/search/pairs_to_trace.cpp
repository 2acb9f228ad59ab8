#include "search/pairs_to_trace.h"

#include "engines/engine.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

class PairChooser {
public:
    PairChooser(const Recording& recording, const Findings& findings) : m_recording(recording), m_findings(findings) {}

    std::vector<PairToTrace> choose() && {
        for (const ArmComparison& comparison : m_findings.comparisons) {
            std::vector<Pair> pairs = comparison.pairs;
            if (comparison.clearestPair)
                pairs.push_back(*comparison.clearestPair);
            addSmallest(m_findings.arms[comparison.arm].name, pairs);
        }
        for (const MinimalCase& found :
             m_findings.investigation ? m_findings.investigation->cases : std::vector<MinimalCase>())
            if (found.example && canTrace(*found.example))
                addSmallest(found.cause, {*found.example});
        for (const bool onlyCauses : {true, false})
            for (const ArmFindings& arm : givenArmsOf(m_findings))
                for (const ProbeFindings& probe : arm.everyProbe)
                    if (probe.verdict == Verdict::Differs && (!onlyCauses || probe.status == FactorStatus::Cause))
                        addSmallest(probe.name, pairsUnder(arm, probe));
        if (m_chosen.empty())
            addPairThatAgrees();
        std::stable_partition(m_chosen.begin(), m_chosen.end(),
                              [&](const PairToTrace& each) { return canTrace(each.pair); });
        return std::move(m_chosen);
    }

private:
    bool canTrace(const Pair& pair) const { return obstacleToTracing(m_recording, pair).empty(); }

    static std::vector<Pair> pairsUnder(const ArmFindings& arm, const ProbeFindings& probe) {
        std::vector<Pair> pairs;
        for (const Cell& cell : arm.cells)
            if (cell.probe == probe.name)
                pairs.insert(pairs.end(), cell.differing.begin(), cell.differing.end());
        if (probe.clearestPair)
            pairs.push_back(*probe.clearestPair);
        return pairs;
    }

    void addSmallest(const std::string& cause, std::vector<Pair> pairs) {
        std::erase_if(pairs, [&](const Pair& pair) { return !m_comparer(pair.a, pair.b).differs(); });
        if (pairs.empty() || std::ranges::count(m_chosen, cause, &PairToTrace::cause) > 0)
            return;
        const auto cost = [&](const Pair& pair) {
            const Round& round = m_recording.roundOf(pair.b);
            const RecordedAnswer& answer = m_recording.answers[pair.b];
            // The bits of a staggered copy depend on the token at which it arrived, which a recording shows only
            // roughly.
            return std::tuple(!canTrace(pair), round.step == step::Staggered, round.width,
                              static_cast<std::size_t>(answer.counts.promptTokens.value_or(0)) +
                                  answer.payload->size());
        };
        m_chosen.push_back({std::ranges::min(pairs, {}, cost), cause});
    }

    void addPairThatAgrees() {
        for (const ArmComparison& comparison : m_findings.comparisons)
            if (!comparison.pairs.empty())
                return m_chosen.push_back({comparison.pairs.front()});
        for (const AnswerId id : m_findings.answers.ids())
            if (const std::optional<AnswerId> baseline = m_findings.answers[id].baseline; baseline && *baseline != id)
                return m_chosen.push_back({{*baseline, id}});
    }

    const Recording& m_recording;
    const Findings& m_findings;
    Comparer m_comparer{m_recording};
    std::vector<PairToTrace> m_chosen;
};

/// If nearly all tokens were drafted, the few logprobs that are left lower the grade, but they are real.
bool hasMargins(const RecordedAnswer& answer) {
    const Payload& payload = *answer.payload;
    for (std::size_t position = 0; position < payload.size(); ++position)
        if (payload.margin(position))
            return payload.traits().isGenerated &&
                   (payload.grade() >= Grade::Decimals || answer.counts.draftedTokens > 0);
    return false;
}

} // namespace

std::vector<PairToTrace> pairsToTrace(const Recording& recording, const Findings& findings) {
    return PairChooser(recording, findings).choose();
}

std::string obstacleToTracing(const Recording& recording, const Pair& pair) {
    if (recording.saved)
        return "saved replies have no server to run again";
    if (pair.a == pair.b || !answerSameRequest(recording, pair.a, pair.b))
        return "these are not two answers to the same request";
    for (const AnswerId id : {pair.a, pair.b}) {
        const std::string& engine = recording.startOf(id).engine;
        if (!recording.armOf(id).launched())
            return "a tracer can be put only into a server that Neartie starts. Give the arm a `command`";
        if (tracerOf(engine) == Tracer::None)
            return fmt::format("there are tracers only for llama.cpp, Ollama and vLLM, and this engine is {}", engine);
        if (!recording.answers[id].whole())
            return "one of the answers failed or was cut";
        if (recording.rounds[recording.answers[id].round].step == step::Plain && !hasMargins(recording.answers[id]))
            return "these answers are to plain requests, which carry no logprobs. If only plain requests differ, look at the server's default samplers, and not at its operators";
        if (!hasMargins(recording.answers[id]))
            return "an answer is found in a trace by its two best logprobs, and one of these has none. Measure with top_logprobs of 2 or more";
    }
    if (tracerOf(recording.startOf(pair.a).engine) != tracerOf(recording.startOf(pair.b).engine))
        return "the two engines have no operators in common";
    return {};
}

} // namespace neartie
