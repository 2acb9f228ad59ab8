#include "report/row_sections.h"

#include "base/text.h"
#include "report/json_values.h"
#include "wording/rows_text.h"

#include <fmt/format.h>

#include <map>

namespace neartie {
namespace {

/// For each row whose score changed: "exact_match fell".
std::map<PromptId, std::vector<std::string>> scoreChangesIn(const RowCounts& rows) {
    std::map<PromptId, std::vector<std::string>> changes;
    for (const ScoreChange& score : rows.scores) {
        for (const PromptId row : score.up)
            changes[row].push_back(score.name + " rose");
        for (const PromptId row : score.down)
            changes[row].push_back(score.name + " fell");
    }
    return changes;
}

std::string whereTheyPart(const Comparison& against) {
    return against.fork        ? fmt::format("token {}", *against.fork)
           : against.firstChar ? fmt::format("character {}", *against.firstChar)
           : against.firstBit  ? fmt::format("logprob {}", *against.firstBit)
                               : "-";
}

Json namesOfRows(const Study& study, const std::vector<PromptId>& rows) {
    Json names = Json::array();
    for (const PromptId row : rows)
        names.push_back(study.prompts[row].text);
    return names;
}

} // namespace

Section rowsSection(const Recording& recording, const Findings& findings, std::vector<Pair>* pairs) {
    Table table{"rows", {"run", "row", "parts at", "score", "against the first"}};
    for (const ArmComparison& comparison : findings.comparisons) {
        const auto changes = scoreChangesIn(comparison.rows.value());
        for (const Pair& pair : comparison.pairs) {
            const PromptId row = recording.answers[pair.b].prompt;
            const Comparison& against = findings.answers[pair.b].against;
            if (against.relation == Relation::Identical && !changes.contains(row))
                continue;
            const std::string& error = recording.answers[recording.answers[pair.b].whole() ? pair.a : pair.b].error;
            table.rows.push_back({findings.arms[comparison.arm].name, recording.study.prompts[row].text,
                                  whereTheyPart(against), changes.contains(row) ? join(changes.at(row), "; ") : "-",
                                  error.empty() ? std::string(nameOf(against.relation)) : error});
            if (pairs != nullptr)
                pairs->push_back(pair);
        }
    }
    Section section{.title = "Rows that are not identical", .leading = true};
    if (!table.rows.empty())
        section.tables.push_back(std::move(table));
    return section;
}

Json rowsToJson(const Recording& recording, const Findings& findings, const ArmComparison& comparison) {
    const RowCounts& rows = comparison.rows.value();
    const auto changes = scoreChangesIn(rows);
    Json differing = Json::array();
    for (const Pair& pair : comparison.pairs)
        if (const Comparison& against = findings.answers[pair.b].against;
            against.differs() || changes.contains(recording.answers[pair.b].prompt))
            differing.push_back({{"row", recording.study.prompts[recording.answers[pair.b].prompt].text},
                                 {"first_char", orNull(against.firstChar)},
                                 {"first_fork", orNull(against.fork)},
                                 {"first_bit", orNull(against.firstBit)}});
    Json scores = Json::array();
    for (const ScoreChange& score : rows.scores)
        scores.push_back({{"name", score.name},
                          {"rows", score.rows},
                          {"before", score.before},
                          {"after", score.after},
                          {"rose", namesOfRows(recording.study, score.up)},
                          {"fell", namesOfRows(recording.study, score.down)},
                          {"p", score.p}});
    return {{"run", findings.arms[comparison.arm].name},
            {"compared", rows.compared},
            {"differ", rows.differ},
            {"cached", rows.cached},
            {"other_prompt", rows.otherPrompt},
            {"failed", rows.failed},
            {"differing", differing},
            {"scores", scores}};
}

Section mismatchSection(const LogprobMismatch& mismatch) {
    Table table{"mismatch", {"framework", "its name", "value", "its limit", "what it is"}};
    for (const FrameworkMetric& each : metricsOf(mismatch))
        table.rows.push_back({each.frameworkName, each.name,
                              mismatch.oneSideIsZero() ? "-" : fmt::format("{:.6g}", each.value),
                              each.limit ? fmt::format("{}", *each.limit) : "-", each.meaning});
    return {.title = "Scored again, against sampled",
            .tables = {std::move(table)},
            .footnote =
                "d is a token's logprob when scored again, less that when it was sampled. Masked tokens do not count."};
}

Json mismatchToJson(const LogprobMismatch& mismatch) {
    const auto ifMeasured = [&](double value) { return !mismatch.oneSideIsZero() ? Json(value) : Json(); };
    Json metrics = Json::object();
    for (const FrameworkMetric& each : metricsOf(mismatch))
        metrics[each.name] = ifMeasured(each.value);
    return {{"sequences", mismatch.bySequence.size()},
            {"tokens", mismatch.all.tokens},
            {"differ", mismatch.all.differing},
            {"unusable", mismatch.unusable},
            {"max_abs_diff", ifMeasured(mismatch.all.largest)},
            {"mean_abs_diff", ifMeasured(mismatch.all.mean())},
            {"k3", ifMeasured(mismatch.k3())},
            {"largest_at", mismatch.all.differing > 0
                               ? Json{{"sequence", mismatch.worstSequence}, {"position", mismatch.worstPosition}}
                               : Json()},
            {"metrics", metrics}};
}

} // namespace neartie
