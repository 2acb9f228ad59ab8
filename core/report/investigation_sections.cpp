#include "report/investigation_sections.h"

#include "base/text.h"
#include "wording/investigation_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

std::string countOf(const Share& share) {
    return fmt::format("{}/{}", share.count, share.of);
}

/// The factors to cure, and then those that only a trial brought out.
std::vector<std::string> factorsOfGrid(const Investigation& found) {
    std::vector<std::string> factors = found.toCure;
    for (const Trial& trial : found.trials)
        for (const std::string& factor : trial.remaining)
            if (std::ranges::count(factors, factor) == 0)
                factors.push_back(factor);
    return factors;
}

/// What never differed in the control cannot be said to be gone.
std::string gridCell(const TrialResult& result, bool toCure) {
    if (result.differing.of == 0)
        return "-";
    const char* word = result.outcome == TrialResult::Outcome::Remains   ? "differs"
                       : result.outcome == TrialResult::Outcome::Unknown ? "unclear"
                       : toCure                                          ? "gone"
                                                                         : "none seen";
    return fmt::format("{} {}", word, countOf(result.differing));
}

std::string speedCell(const Trial& trial, int usualWidth) {
    std::string cell = trial.speed ? figure(*trial.speed) : "-";
    if (trial.speed && trial.speedWidth != usualWidth)
        cell += fmt::format(" at width {}", trial.speedWidth);
    return cell + (trial.serialises ? ", taking turns" : "");
}

} // namespace

Section casesSection(const Recording& recording, const Findings& findings) {
    Table table{"smallest-cases", {"cause", "width", "prompt tokens", "max tokens", "reproduced", "acts", "prompt"}};
    for (const MinimalCase& each : findings.investigation.value().cases) {
        const std::vector<std::string> thresholds = thresholdsOf(each);
        table.rows.push_back({each.cause, std::to_string(each.shape.width),
                              each.promptTokens ? std::to_string(*each.promptTokens) : "-",
                              recording.study.kind() == AnswerKind::Tokens ? std::to_string(each.maxTokens) : "-",
                              countOf(each.reproduced), thresholds.empty() ? "-" : join(thresholds, ", "),
                              shortened(replaceAll(recording.study.prompts[each.shape.prompt].text, "\n", " "), 40)});
    }
    Section section{
        .title = "Smallest cases",
        .footnote =
            "Reproduced: the attempts that differed, of those sent after the case was chosen. An attempt is one repetition of the cause's probe.",
        .leading = true};
    if (!table.rows.empty())
        section.tables.push_back(std::move(table));
    return section;
}

Section trialsSection(const Findings& findings, const FindingsText& text) {
    const Investigation& found = findings.investigation.value();
    Section section{
        .title = "Switches by causes",
        .footnote =
            "The figures are the attempts that differed, of those made. Unclear: something failed, or another factor can explain it. "
            "Speed is tokens a second, over the control's for the same requests.",
        .leading = true};
    if (found.trials.empty())
        return section;
    const std::vector<std::string> factors = factorsOfGrid(found);
    const auto isToCure = [&](const std::string& factor) { return std::ranges::count(found.toCure, factor) > 0; };
    Table& table = section.tables.emplace_back(Table{"trials", {"switches"}, {{"(as it is)"}}});
    for (const std::string& factor : factors) {
        const Share differing = shareThatDiffers(findings.arms.front().attemptsUnder(factor));
        const TrialResult::Outcome outcome = isToCure(factor)       ? TrialResult::Outcome::Remains
                                             : differing.count == 0 ? TrialResult::Outcome::Gone
                                                                    : TrialResult::Outcome::Unknown;
        table.header.push_back(factor);
        table.rows.front().push_back(gridCell({outcome, differing}, isToCure(factor)));
    }
    const int usualWidth = std::ranges::max(found.trials, {}, &Trial::speedWidth).speedWidth;
    table.header.insert(table.header.end(), {"result", fmt::format("speed at width {}", usualWidth)});
    table.rows.front().insert(table.rows.front().end(), {"control", "1"});

    for (std::size_t index = 0; index < found.trials.size(); ++index) {
        const Trial& trial = found.trials[index];
        const auto& [outcome, problem] = text.investigation.trials[index];
        const std::string& name = findings.arms[trial.arm].name;
        std::vector<std::string>& row = table.rows.emplace_back(1, name);
        for (const std::string& factor : factors)
            row.push_back(trial.byFactor.contains(factor) ? gridCell(trial.byFactor.at(factor), isToCure(factor))
                                                          : "-");
        row.push_back(outcome);
        row.push_back(speedCell(trial, usualWidth));
        if (!problem.empty())
            section.items.push_back(fmt::format("{}: {}", name, problem));
    }
    return section;
}

} // namespace neartie
