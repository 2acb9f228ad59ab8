#include "report/investigation_sections.h"

#include "base/text.h"
#include "wording/cure_text.h"
#include "wording/investigation_text.h"
#include "wording/terms.h"
#include "wording/workload_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

/// The factors to cure, and then those that only a trial brought out.
std::vector<std::string> factorsOfGrid(const Investigation& found) {
    std::vector<std::string> factors = found.toCure;
    for (const Trial& trial : found.trials)
        for (const std::string& factor : trial.remaining)
            if (std::ranges::count(factors, factor) == 0)
                factors.push_back(factor);
    return factors;
}

/// What never differed in the control cannot be said to be fixed.
TableCell gridCell(const TrialResult& result, bool toCure) {
    const std::string attempts = describe(result.differing);
    if (result.differing.of == 0)
        return {};
    if (result.outcome == TrialResult::Outcome::Gone)
        return {(toCure ? "fixed: " : "none seen: ") + attempts, Mark::Agrees};
    return result.outcome == TrialResult::Outcome::Remains ? TableCell("differs: " + attempts, Mark::Differs)
                                                           : TableCell("unclear: " + attempts, Mark::Muted);
}

} // namespace

Section casesSection(const Recording& recording, const Findings& findings) {
    Table table{"smallest-cases",
                {"cause", "width", "prompt tokens", "max tokens", "reproduced", "shows only", "prompt"}};
    std::vector<std::string> needs;
    for (const MinimalCase& each :
         findings.investigation ? findings.investigation->cases : std::vector<MinimalCase>()) {
        if (const std::vector<std::string> thresholds = thresholdsOf(each); each.reproduced.count > 0)
            table.add({each.cause, each.shape.width, each.promptTokens,
                       recording.study.answers().isGenerated ? TableCell(each.maxTokens) : TableCell(), each.reproduced,
                       thresholds.empty() ? "-" : join(thresholds, ", "),
                       shortened(replaceAll(recording.study.prompts[each.shape.prompt].text, "\n", " "), 40)},
                      each.example);
        if (const std::string said = each.needs ? describe(recording.study, *each.needs) : ""; !said.empty())
            needs.push_back(fmt::format("{}: {}", each.cause, said));
    }
    return {
        .title = "Smallest cases",
        .tables = {std::move(table)},
        .items = std::move(needs),
        .footnote =
            "Reproduced: the attempts that differed, of those sent after the case was chosen. An attempt is one repetition of the cause's probe.",
        .leading = true,
        .topic = Section::Topic::Cure};
}

Section trialsSection(const Findings& findings, const FindingsText& text) {
    if (!findings.investigation || findings.investigation->trials.empty())
        return {};
    const Investigation& found = *findings.investigation;
    Section section{
        .title = "Switches by causes",
        .footnote =
            "The figures are the attempts that differed, of those made. Unclear: something failed, or another factor can explain it. "
            "Speed is over the control's, and is given only where it is beyond noise.",
        .leading = true,
        .topic = Section::Topic::Cure};
    const std::vector<std::string> factors = factorsOfGrid(found);
    const auto isToCure = [&](const std::string& factor) { return std::ranges::count(found.toCure, factor) > 0; };
    Table& table = section.tables.emplace_back(Table{"trials", {"switches"}});
    Table::Row control{"(as it is)"};
    for (const std::string& factor : factors) {
        table.header.push_back(factor);
        control.push_back(isToCure(factor) ? cellOf(Verdict::Differs) : TableCell());
    }
    table.header.insert(table.header.end(), {"result", "batch", "speed"});
    control.insert(control.end(), {"control", {}, {}});
    table.add(std::move(control), findings.arms.front().clearestPair);
    for (const Trial& trial : found.trials) {
        const ArmFindings& arm = findings.arms[trial.arm];
        Table::Row row{arm.name};
        for (const std::string& factor : factors)
            row.push_back(trial.byFactor.contains(factor) ? gridCell(trial.byFactor.at(factor), isToCure(factor))
                                                          : TableCell());
        row.insert(row.end(),
                   {outcomeOf(trial),
                    trial.serialises        ? "taking turns"
                    : arm.covered.width > 1 ? "kept"
                                            : "-",
                    trial.speed ? fmt::format("{} at width {}", figure(*trial.speed), trial.speedWidth) : "-"});
        table.add(std::move(row), arm.clearestPair);
        if (const std::string evidence = describeEvidence(findings, text, trial); !evidence.empty())
            section.items.push_back(fmt::format("{}: {}", arm.name, evidence));
    }
    return section;
}

} // namespace neartie
