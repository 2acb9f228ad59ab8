#include "report/comparison_sections.h"

#include "base/text.h"
#include "wording/terms.h"

#include <fmt/format.h>

#include <map>

namespace neartie {
namespace {

Section sweepSection(const Recording& recording, const Findings& findings, const FindingsText& text) {
    const bool ofPrompts = recording.study.sweep->name == "prompt_tokens";
    Table table{"sweep",
                {"arm", recording.study.sweep->name, "within", "drift within",
                 ofPrompts ? "against control" : "against last value", "first bit", "fork", "max drift"}};
    for (const SweepStep& step : findings.sweep)
        table.add({findings.arms[step.arm].name, step.value, cellOf(step.repeats), step.driftWithin,
                   cellOf(step.verdict), step.comparison.firstBit, step.comparison.fork, step.comparison.maxDrift},
                  step.clearestPair);
    return {.title = "Sweep", .paragraphs = {text.sweep}, .tables = {std::move(table)}};
}

Section againstControlSection(const Findings& findings, const FindingsText& text) {
    Section section{.title = "Against the control"};
    Table& table = section.tables.emplace_back(Table{
        "comparisons", {"arm", "difference", "p", "measure", "effect", "at most", "control's noise", "arm's noise"}});
    for (const ArmComparison& comparison : findings.comparisons) {
        const std::string& name = findings.arms[comparison.arm].name;
        Table::Row row{name, cellOf(comparison.verdict), comparison.p};
        if (const std::optional<EffectSize>& size = comparison.effect)
            row.insert(row.end(),
                       {nameOf(size->measure), size->effect, size->bound, size->controlNoise, size->armNoise});
        row.resize(table.header.size());
        table.add(std::move(row), comparison.clearestPair);
        const ComparisonText& said = text.comparisons.at(comparison.arm);
        section.items.push_back(joinSentences({name + ":", said.summary, said.quality}));
    }
    return section;
}

/// "42 (40 to 45)": the median and the quartiles.
std::string spreadText(const std::optional<Spread>& spread) {
    if (!spread)
        return "-";
    return figure(spread->median) +
           (spread->count > 1 ? fmt::format(" ({} to {})", figure(spread->low), figure(spread->high)) : "");
}

Section startsSection(const Recording& recording, const Findings& findings) {
    std::map<std::pair<PromptId, ArmId>, std::map<StartId, std::string>> letters;
    for (const AnswerId id : recording.answers.ids()) {
        if (recording.roundOf(id).step != step::Opening || recording.answers[id].outcome == Outcome::Abandoned)
            continue;
        std::string& seen =
            letters[{recording.answers[id].prompt, recording.startOf(id).arm}][recording.roundOf(id).start];
        const std::string letter = findings.answers[id].state ? stateLetter(*findings.answers[id].state) : "!";
        if (!contains("," + seen + ",", "," + letter + ","))
            seen += (seen.empty() ? "" : ",") + letter;
    }
    Table table{"starts", {"prompt", "arm"}};
    for (const auto& [place, starts] : letters) {
        auto& row = table.rows.emplace_back(Table::Row{place.first, findings.arms[place.second].name});
        for (const auto& start : starts)
            row.push_back(shortened(start.second, 16));
        while (table.header.size() < row.size())
            table.header.push_back(fmt::format("start {}", table.header.size() - 1));
    }
    for (auto& row : table.rows)
        row.resize(table.header.size());
    return {.title = "Solo states by prompt and start",
            .tables = {std::move(table)},
            .footnote = "Within a prompt, one letter is one state. ! is an answer that failed."};
}

Section timingSection(const Findings& findings) {
    Table table{"timings", {"arm", "first token, ms", "tokens/s alone", "tokens/s in all, at width"}};
    for (const ArmFindings& arm : givenArmsOf(findings)) {
        const ArmTimings& timings = arm.timings;
        table.rows.push_back({arm.name, spreadText(timings.firstTokenMs), spreadText(timings.tokensPerSecond),
                              spreadText(timings.tokensPerSecondAtWidest) +
                                  (timings.widest > 0 ? fmt::format(" at {}", timings.widest) : "")});
    }
    return {.title = "Timings", .tables = {std::move(table)}, .footnote = "Medians, with the quartiles."};
}

} // namespace

std::vector<Section> comparisonSections(const Recording& recording, const Findings& findings,
                                        const FindingsText& text) {
    std::vector<Section> sections;
    if (!findings.sweep.empty())
        sections.push_back(sweepSection(recording, findings, text));
    sections.push_back(againstControlSection(findings, text));
    if (recording.starts.size() > 1 && !recording.answers.empty())
        sections.push_back(startsSection(recording, findings));
    if (!recording.answers.empty())
        sections.push_back(timingSection(findings));
    for (Section& section : sections)
        section.topic = Section::Topic::Arms;
    return sections;
}

} // namespace neartie
