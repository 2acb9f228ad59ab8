#include "report/document.h"
#include "wording/probe_text.h"
#include "wording/terms.h"

namespace neartie {
namespace {

TableCell cellOfProbe(const ProbeFindings& probe) {
    switch (probe.status) {
    case FactorStatus::Cause:
        return {"cause", Mark::Differs};
    case FactorStatus::Suspect:
        return {"suspect", Mark::Doubt};
    case FactorStatus::WithinNoise:
        return {"within noise", Mark::Doubt};
    case FactorStatus::RuledOut:
        return {"ruled out", Mark::Agrees};
    case FactorStatus::Unknown:
        break;
    }
    return cellOf(probe.verdict);
}

} // namespace

TableCell cellOf(Verdict verdict) {
    const std::array<TableCell, 4> cells{{{"differs", Mark::Differs},
                                          {"inconclusive", Mark::Doubt},
                                          {"none seen", Mark::Agrees},
                                          {"not tried", Mark::Muted}}};
    return cells.at(static_cast<std::size_t>(verdict));
}

Table triedTable(const Recording& recording, const Findings& findings, const FindingsText& text) {
    Table table{"what-repeats", {"what was sent"}};
    std::vector<ArmId> arms;
    for (const ArmId id : recording.study.armIds())
        if (!findings.arms[id].isTrial)
            table.header.push_back(findings.arms[arms.emplace_back(id)].name);
    const std::vector<ProbeFindings>& probes = findings.arms.front().everyProbe;
    for (std::size_t index = 0; index < probes.size(); ++index) {
        const Probe::Traits& traits = traitsOf(probes[index].name, recording.study.kind());
        Table::Row row{traits.words.title};
        row.front().explanation = traits.words.sends;
        bool hasResult = traits.listed;
        for (const ArmId id : arms) {
            const ProbeFindings& probe = findings.arms[id].everyProbe[index];
            TableCell& cell = row.emplace_back(cellOfProbe(probe));
            cell.explanation = text.arms[id].probes.at(probe.name);
            cell.pair = probe.clearestPair;
            // A factor that no round controls is only guessed from a pattern, which is no result once a cause explains
            // it.
            const bool isOnlyHint = traits.acts == Probe::Acts::OnItsOwn && !findings.arms[id].causes.empty() &&
                                    std::ranges::count(findings.arms[id].causes, probe.name) +
                                            std::ranges::count(findings.arms[id].suspects, probe.name) ==
                                        0;
            hasResult = hasResult || (!isOnlyHint && probe.verdict <= (traits.shownIfTried ? Verdict::NoDifferenceSeen
                                                                                           : Verdict::Inconclusive));
        }
        if (hasResult)
            table.rows.push_back(std::move(row));
    }
    if (findings.comparisons.empty())
        return table;
    Table::Row& row = table.rows.emplace_back(1, "Against the control");
    row.resize(table.header.size(), {"-", Mark::Muted});
    for (const ArmComparison& comparison : findings.comparisons) {
        TableCell& cell = row[1 + (std::ranges::find(arms, comparison.arm) - arms.begin())];
        cell = cellOf(comparison.verdict);
        cell.explanation = text.comparisons.at(comparison.arm).summary;
        cell.pair = comparison.clearestPair;
    }
    return table;
}

} // namespace neartie
