#include "report/scope_sections.h"

#include "base/text.h"
#include "probes/probe.h"

#include <fmt/format.h>

namespace neartie {

Section ruledOutSection(const Findings& findings) {
    Table table{"ruled-out", {"arm", "causes", "ruled out", "still open", "not tested"}};
    for (const ArmFindings& arm : findings.arms) {
        std::vector<std::string> ruledOut;
        std::vector<std::string> open;
        std::vector<std::string> untested;
        for (const Probe* probe : probes()) {
            const ProbeFindings* found = arm.probe(probe->name());
            if (!probe->listed() || probe->factor().empty() || (found != nullptr && found->status == FactorStatus::Cause))
                continue;
            const bool measured = found != nullptr && found->verdict != Verdict::NotMeasured;
            (!measured                               ? untested
             : found->status == FactorStatus::RuledOut ? ruledOut
                                                     : open)
                .emplace_back(probe->name());
        }
        const auto cell = [](const std::vector<std::string>& names) { return names.empty() ? "-" : join(names, ", "); };
        table.rows.push_back({arm.name, cell(arm.causes), cell(ruledOut), cell(open), cell(untested)});
    }
    return {
        .title = "Ruled out, and not tested",
        .tables = {std::move(table)},
        .footnote =
            "A factor is ruled out only if its condition was shown to hold, and only down to the rate that its rounds support.",
        .reference = true,
        .leading = true};
}

Section limitsSection(const Recording& recording, const Findings& findings) {
    const Study& study = recording.study;
    Section section{.title = "Limits of the evidence", .reference = true};
    section.items.push_back(fmt::format(
        "It covers {} and answers of at most {}, on the machine and build above. Other prompts, lengths and "
        "widths may behave otherwise.",
        counted(study.prompts.size(), "prompt"), counted(study.request.maxTokens, "token")));
    for (const ArmFindings& arm : findings.arms) {
        if (arm.evidence && arm.evidence != Grade::Bits)
            section.items.push_back(
                fmt::format("{}: the server gave only {}, so a smaller difference could not be seen.", arm.name,
                            nameOf(*arm.evidence)));
        for (const ProbeFindings& probe : arm.probes)
            if (!probe.caveat.empty())
                section.items.push_back(fmt::format("{}, {}: {}.", arm.name, probe.name, probe.caveat));
    }
    section.items.emplace_back("No difference seen is not proof of none, and counts of states are lower bounds.");
    section.items.emplace_back(
        "Neartie sees only what the server returns. A near-tie is consistent with rounding; it does not exclude a bug.");
    return section;
}

} // namespace neartie
