#include "report/published_tables.h"

#include "analysis/published_figures.h"
#include "base/text.h"
#include "wording/terms.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

std::string promptCell(const Study& study, PromptId prompt) {
    return shortened(replaceAll(study.prompts[prompt].text, "\n", " "), 40);
}

Section byPromptSection(const Recording& recording, const Findings& findings) {
    Table table{
        "by-prompt",
        {"arm", "prompt", "control's characters", "arm's characters", "identical", "first differing character"}};
    for (const ArmComparison& comparison : findings.comparisons) {
        const std::string& name = findings.arms[comparison.arm].name;
        Share identical;
        for (const Pair& pair : comparison.pairs) {
            const Payload& ofControl = recording.payloadOf(pair.a);
            const Payload& ofArm = recording.payloadOf(pair.b);
            const std::optional<std::size_t> parting = compare(ofControl, ofArm, {Scope::Text}).firstChar;
            identical.add(!parting);
            table.add({name, promptCell(recording.study, recording.answers[pair.a].prompt),
                       characterCount(ofControl.text()), characterCount(ofArm.text()), parting ? "no" : "yes", parting},
                      pair);
        }
        if (identical.of > 0)
            table.rows.push_back({name, "all prompts", "-", "-", describe(identical) + " identical", "-"});
    }
    return {.title = "Each prompt, against the control",
            .tables = {std::move(table)},
            .footnote = "The texts of the first solo answers. Characters count from 0."};
}

Section underLoadSection(const Recording& recording, const Findings& findings) {
    Table table{"under-load", {"arm", "prompt", "answers", "texts", "commonest", "first fork", "how they split there"}};
    for (const ArmFindings& arm : givenArmsOf(findings)) {
        for (const TextsUnderLoad& each : textsUnderLoadIn(recording, arm)) {
            std::vector<std::string> split;
            split.reserve(each.split.size());
            for (const auto& [count, piece] : each.split)
                split.push_back(fmt::format("{} {}", grouped(count), piece.empty() ? "end" : "\"" + piece + "\""));
            table.rows.push_back(
                {arm.name, promptCell(recording.study, each.prompt), each.answers, each.texts, each.commonest,
                 each.fork ? fmt::format("{} {}", each.inTokens ? "token" : "character", *each.fork) : "-",
                 split.empty() ? "-" : join(split, ", ")});
        }
    }
    return {
        .title = "Texts under load",
        .tables = {std::move(table)},
        .footnote =
            "The whole answers of the probe load or, without it, of the wide rounds of width. No solo answer is among them."};
}

Section firstTokenSection(const Recording& recording, const Findings& findings) {
    Table table{"first-token", {"prompt tokens"}};
    std::map<std::pair<std::int64_t, PromptId>, Table::Row> rows;
    for (const PromptId prompt : recording.study.givenPrompts()) {
        Table::Row row;
        std::optional<std::int64_t> length;
        bool answered = false;
        for (const ArmFindings& arm : givenArmsOf(findings)) {
            const auto found = arm.timings.byPrompt.find(prompt);
            const PromptTimings own = found == arm.timings.byPrompt.end() ? PromptTimings() : found->second;
            length = length ? length : own.promptTokens;
            row.insert(row.end(), {own.firstTokenMs, own.repeats.of == 0 ? "-" : describe(own.repeats) + " repeat"});
            answered = answered || own.repeats.of > 0;
        }
        row.insert(row.begin(), length ? TableCell(*length) : TableCell(fmt::format("prompt {}", int{prompt})));
        if (answered)
            rows[{length.value_or(0), prompt}] = std::move(row);
    }
    for (const ArmFindings& arm : givenArmsOf(findings))
        table.header.insert(table.header.end(), {arm.name + ", ms", arm.name});
    for (auto& row : rows)
        table.rows.push_back(std::move(row.second));
    return {.title = "Time to first token, by prompt length",
            .tables = {std::move(table)},
            .footnote =
                "The median of the solo answers, and how many of them are in their commonest state, over all starts."};
}

Section byWidthSection(const Findings& findings) {
    Table table{"by-width", {"width"}};
    std::set<int> widths;
    for (const ArmFindings& arm : givenArmsOf(findings)) {
        table.header.insert(table.header.end(), {arm.name + ", rounds that agree", "states", "largest drift"});
        for (const Cell& cell : arm.cells)
            if (cell.probe == probe::Width && cell.width > 1)
                widths.insert(cell.width);
    }
    for (const int width : widths) {
        Table::Row& row = table.rows.emplace_back(Table::Row{width});
        for (const ArmFindings& arm : givenArmsOf(findings)) {
            Share agreeing;
            std::size_t states = 0;
            std::optional<double> drift;
            for (const Cell& cell : arm.cells) {
                if (cell.probe != probe::Width || cell.width != width)
                    continue;
                agreeing = {agreeing.count + cell.roundsAgreeing.count, agreeing.of + cell.roundsAgreeing.of};
                states = std::max(states, cell.states);
                drift = std::max(drift, cell.maxDrift);
            }
            row.insert(row.end(), {agreeing, states == 0 ? TableCell() : TableCell(states), drift});
        }
    }
    return {
        .title = "The arms at each width",
        .tables = {std::move(table)},
        .footnote =
            "A round agrees if all its copies are in one state. States are those of the prompt that has most. Drift is against the solo answer."};
}

Section byLengthSection(const Recording& recording, const Findings& findings) {
    Table table{"drift-by-length", {"first tokens"}};
    std::vector<std::vector<double>> drifts;
    std::size_t longest = 0;
    for (const ArmFindings& arm : givenArmsOf(findings)) {
        table.header.push_back(arm.name);
        longest = std::max(longest, drifts.emplace_back(largestDriftSoFar(recording, arm)).size());
    }
    for (std::size_t power = 1; power < 2 * longest; power *= 2) {
        const std::size_t tokens = std::min(power, longest);
        Table::Row& row = table.rows.emplace_back(Table::Row{tokens});
        for (const std::vector<double>& ofArm : drifts)
            row.push_back(tokens <= ofArm.size() ? TableCell(ofArm[tokens - 1]) : TableCell());
    }
    return {
        .title = "Drift by length of answer",
        .tables = {std::move(table)},
        .footnote =
            "The largest drift of any copy in a wide round, within so many tokens. A dash: every copy had forked or ended by then."};
}

} // namespace

std::vector<Section> publishedTables(const Recording& recording, const Findings& findings) {
    if (!recording.study.answers().isGenerated)
        return {};
    std::vector<Section> sections{byPromptSection(recording, findings), underLoadSection(recording, findings),
                                  firstTokenSection(recording, findings), byWidthSection(findings),
                                  byLengthSection(recording, findings)};
    for (Section& section : sections)
        section.topic = Section::Topic::ToPost;
    return sections;
}

} // namespace neartie
