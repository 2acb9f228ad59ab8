#include "analysis/attribution.h"

#include "stats/statistics.h"

#include <algorithm>
#include <array>
#include <set>

namespace neartie {

std::string_view nameOf(FactorStatus status) {
    constexpr std::array<std::string_view, 5> names{"unknown", "ruled-out", "within-noise", "suspect", "cause"};
    return names.at(static_cast<std::size_t>(status));
}

const Observation& ArmObservations::of(std::string_view probe) const {
    static const Observation absent;
    const auto found = byProbe.find(probe);
    return found == byProbe.end() ? absent : found->second;
}

bool ArmObservations::isExplained(const Pair& pair) const {
    return std::ranges::any_of(
        byProbe, [&](const auto& each) { return each.second.mayExplain && each.second.mayExplain(pair); });
}

Attribution Attributor::attribute(std::string_view factor) const {
    const Observation& own = of(factor);
    if (!own.differs())
        return {own.rulesOutItsFactor() ? FactorStatus::RuledOut : FactorStatus::Unknown};

    std::optional<Rule::Effect> effect;
    std::set<Rival> rivals;
    for (const Rule& rule : m_table) {
        if (rule.factor == factor && rule.applies(*this, own)) {
            effect = std::max(effect, std::optional(rule.effect));
            rivals.insert({rule.reason, std::string(rule.rival)});
        }
    }
    if (effect == Rule::Effect::Proves)
        return {FactorStatus::Cause};
    if (own.has(Clue::ExplainedByOtherFactor))
        return {FactorStatus::Unknown, {{Reason::ExplainedByOtherFactor}}};
    if (const auto p = m_seen.p.find(factor); p != m_seen.p.end() && p->second > Significance)
        return {FactorStatus::WithinNoise};
    if (!effect)
        return own.has(Clue::MayBeChance) ? Attribution{FactorStatus::Suspect, {{Reason::MayBeChance, probe::Repeat}}}
                                          : Attribution{FactorStatus::Cause};
    return {effect == Rule::Effect::Suspect ? FactorStatus::Suspect : FactorStatus::Unknown,
            {rivals.begin(), rivals.end()}};
}

} // namespace neartie
