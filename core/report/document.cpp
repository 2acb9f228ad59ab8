#include "report/document.h"

#include "base/text.h"
#include "report/comparison_sections.h"
#include "report/investigation_sections.h"
#include "report/map_section.h"
#include "report/published_tables.h"
#include "report/quality_sections.h"
#include "report/row_sections.h"
#include "report/trace_sections.h"
#include "wording/probe_text.h"
#include "wording/terms.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

Section armSection(const Findings& findings, const FindingsText& all, ArmId id) {
    const ArmFindings& arm = findings.arms[id];
    const ArmText& text = all.arms[id];
    Section section{.title = fmt::format("{} {}: {}", arm.isTrial ? "Trial, arm" : "Arm", id + 1, arm.name)};
    for (const ProbeFindings& probe : arm.probes)
        if (arm.answers > 0 && !(arm.isTrial && probe.verdict == Verdict::NotMeasured))
            section.items.push_back(fmt::format("{}: {}", probe.name, text.probes.at(probe.name)));
    const auto add = [&](const char* label, const std::vector<std::string>& sentences) {
        for (const std::string& sentence : sentences)
            addOnce(section.items, sentence.empty() ? "" : label + sentence);
    };
    add("", {text.covered});
    add("forks: ", {text.forks});
    add("alert: ", text.alerts);
    add("error: ", text.errors);
    add("note: ", text.notes);
    return section;
}

Section cellSection(const Recording& recording, const Findings& findings) {
    const std::string drift(recording.study.answers().drift);
    Table cells{"cells",
                {"arm", "probe", "prompt", "width", "reached", "answers", "failed", "outputs", "texts", "as alone",
                 "max " + drift, "first bit", "fork", "character"}};
    Table agreement{"agreement",
                    {"arm", "probe", "prompt", "width", "rounds that agree", "same by copy", "same in any order",
                     "tokens kept", "commonest text", "mean " + drift, "positions"}};
    for (const ArmFindings& arm : findings.arms) {
        for (const Cell& cell : arm.cells) {
            if (arm.probe(cell.probe) != nullptr || cell.differing.size() + cell.failed > 0)
                cells.add({arm.name, cell.probe, cell.prompt, cell.width, cell.widthReached, cell.answers.size(),
                           cell.failed, cell.states, cell.texts, cell.identicalToSolo, cell.maxDrift, cell.firstBit,
                           cell.firstFork, cell.firstChar},
                          cell.clearestPair);
            if (cell.roundsAgreeing.of > 0)
                agreement.add({arm.name, cell.probe, cell.prompt, cell.width, cell.roundsAgreeing, cell.sameByCopy,
                               cell.sameAsMultiset, cell.tokensKept, cell.commonestText, cell.meanDrift,
                               cell.positionsCompared},
                              cell.clearestPair);
        }
    }
    return {
        .title = "Answers by probe, prompt and width",
        .tables = {std::move(cells), std::move(agreement)},
        .footnote =
            "Outputs count logprobs too. Drift is of chosen tokens, in nats, up to the fork. Prompts and positions count from 0. "
            "Same: against the last round that was released in the same way. Tokens kept: the solo answer's, before a fork.",
        .topic = Section::Topic::ByCell};
}

Section decisionSection(const Findings& findings) {
    constexpr std::size_t MostChoicesShown = 40;
    Table moves{"decisions", {"arm", "probe", "items moved", "largest move", "choices changed"}};
    Table choices{"changed-choices", {"arm", "probe", "item", "question", "from", "margin", "to", "margin"}};
    for (const ArmFindings& arm : findings.arms) {
        for (const DecisionFindings& each : arm.decisions) {
            moves.add({arm.name, each.probe, each.itemsMoved, each.largestMove, each.changed.size()});
            for (const ChangedChoice& choice : each.changed)
                choices.add({arm.name, each.probe, choice.prompt, choice.question, choice.from, choice.marginBefore,
                             choice.to, choice.marginAfter},
                            choice.pair);
        }
    }
    Section section{.title = "Decisions",
                    .tables = {std::move(moves)},
                    .footnote = "Moves and margins are in probability.",
                    .leading = true};
    if (choices.rows.size() > MostChoicesShown) {
        section.footnote += fmt::format(" These are the first {} changes; the JSON has all {}.", MostChoicesShown,
                                        grouped(choices.rows.size()));
        choices.rows.resize(MostChoicesShown);
    }
    section.tables.push_back(std::move(choices));
    return section;
}

Section promptSection(const Study& study) {
    constexpr std::size_t MostPromptsShown = 50;
    Table table{"prompts", {"prompt", "text"}};
    for (std::size_t index = 0; index < std::min(study.prompts.size(), MostPromptsShown); ++index) {
        const Prompt& prompt = study.prompts[index];
        const std::string length =
            prompt.length ? fmt::format("for {}: ", counted(prompt.length->maxTokens, "token")) : "";
        table.rows.push_back(
            {index, shortened(prompt.isSentAsItIs() ? "as it is: " + prompt.body : length + prompt.text, 300)});
    }
    const RequestSettings& request = study.request;
    return {
        .title = "Requests",
        .paragraphs = {fmt::format(
            "{}; temperature {}, at most {}, top {} logprobs, {}, {}.{}{}",
            counted(study.givenPrompts().size(), "prompt"), request.temperature, counted(request.maxTokens, "token"),
            request.topLogprobs, request.chat ? "chat" : "raw completion", request.stream ? "streamed" : "not streamed",
            request.extra.empty() ? "" : " Extra fields: " + request.extra,
            study.investigation ? " The investigation added the other prompts, each with its own length of answer."
                                : "")},
        .tables = {std::move(table)}};
}

Section environmentSection(const Recording& recording) {
    Table table{"environment", {"arm", "fact", "value"}};
    for (const ArmId arm : recording.study.armIds()) {
        Facts seen;
        for (const StartId id : recording.starts.ids()) {
            const Start& start = recording.starts[id];
            for (const Fact& fact : start.arm == arm ? start.facts : Facts()) {
                if (std::ranges::find(seen, fact) != seen.end())
                    continue;
                const bool changed = !valueOf(seen, fact.name).empty();
                table.rows.push_back(
                    {recording.study.arms[arm].name,
                     changed ? fmt::format("{} (start {})", fact.name, recording.numberOf(id)) : fact.name,
                     fact.value});
                seen.push_back(fact);
            }
        }
    }
    const std::time_t began = recording.starts.empty()
                                  ? 0
                                  : std::clamp<std::int64_t>(recording.starts.front().beganAtMs / 1000, 0, 1LL << 36U);
    return {.title = "Commands and environment",
            .paragraphs = {fmt::format("Measured by Neartie {} on {:%Y-%m-%d %H:%M} UTC, with seed {}.",
                                       recording.neartieVersion, fmt::gmtime(began), recording.seed)},
            .tables = {std::move(table)}};
}

Section limitsSection(const Findings& findings) {
    Section section{.title = "Limits of the evidence"};
    for (const ArmFindings& arm : givenArmsOf(findings))
        for (const ProbeFindings& probe : arm.probes)
            if (probe.condition.caveat != Caveat::None)
                section.items.push_back(fmt::format("{}, {}: {}.", arm.name, probe.name, describe(probe.condition)));
    section.items.insert(
        section.items.end(),
        {"Other prompts, lengths, widths, machines and builds may behave otherwise.",
         "No difference seen is not proof of none, and counts of different outputs are lower bounds.",
         "The verdict rests only on what the server returns. A near-tie is consistent with rounding; it does not exclude a bug."});
    return section;
}

std::vector<Section> sectionsOfRun(const Recording& recording, const Findings& findings, const FindingsText& text) {
    std::vector<Section> sections{
        {.title = "What was tried",
         .tables = {triedTable(recording, findings, text)},
         .footnote =
             "None seen: nothing differed, but there were too few tries to rule it out, or its condition was not shown to hold.",
         .leading = true},
        findings.clearestPair ? pairSection(recording, findings, *findings.clearestPair) : Section(),
        decisionSection(findings),
        qualitySection(findings),
        casesSection(recording, findings),
        trialsSection(findings, text)};
    for (const TraceId id : recording.traces.ids())
        sections.push_back(traceSection(recording, findings, text, id));
    if (findings.map)
        sections.push_back(mapSection(*recording.map, *findings.map, text.map.value()));
    for (const ArmId arm : recording.study.armIds())
        sections.push_back(armSection(findings, text, arm));
    std::ranges::move(comparisonSections(recording, findings, text), std::back_inserter(sections));
    sections.push_back(cellSection(recording, findings));
    std::ranges::move(publishedTables(recording, findings), std::back_inserter(sections));
    sections.insert(sections.end(),
                    {promptSection(recording.study), environmentSection(recording), limitsSection(findings)});
    return sections;
}

} // namespace

Document documentOf(const Recording& recording, const Findings& findings, const FindingsText& text) {
    Document document{.title = recording.study.name, .verdict = findings.verdict, .headline = text.headline};
    if (findings.arms.empty())
        return document;
    document.lines = text.lines();
    document.sections =
        recording.saved ? sectionsOfSavedRuns(recording, findings) : sectionsOfRun(recording, findings, text);
    for (Section& section : document.sections)
        std::erase_if(section.tables, [](const Table& table) { return table.rows.empty(); });
    std::erase_if(document.sections, [](const Section& section) {
        return section.tables.empty() && section.paragraphs.empty() && section.items.empty();
    });
    return document;
}

} // namespace neartie
