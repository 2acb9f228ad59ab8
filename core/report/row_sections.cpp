#include "report/row_sections.h"

#include "base/text.h"
#include "report/json_values.h"
#include "wording/rows_text.h"
#include "wording/workload_text.h"

#include <fmt/format.h>

#include <array>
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

/// The rows that are not identical, of every run after the first.
Section rowsSection(const Recording& recording, const Findings& findings) {
    Table table{"rows", {"run", "row", "parts at", "score", "against the first"}};
    for (const ArmComparison& comparison : findings.comparisons) {
        const auto changes = scoreChangesIn(comparison.rows.value());
        for (const Pair& pair : comparison.pairs) {
            const PromptId row = recording.answers[pair.b].prompt;
            const Comparison& against = findings.answers[pair.b].against;
            if (against.relation == Relation::Identical && !std::ranges::binary_search(comparison.rows->differing, row))
                continue;
            const std::string& error = recording.answers[recording.answers[pair.b].whole() ? pair.a : pair.b].error;
            table.add({findings.arms[comparison.arm].name, recording.study.prompts[row].text, whereTheyPart(against),
                       changes.contains(row) ? join(changes.at(row), "; ") : "-",
                       error.empty() ? std::string(nameOf(against.relation)) : error},
                      pair);
        }
    }
    return {.title = "Rows that are not identical",
            .tables = {std::move(table)},
            .leading = true,
            .topic = Section::Topic::Rows};
}

/// From a little before the place where it parts from the other, so that two answers show why they differ.
std::string glimpseOf(const RecordedAnswer& answer, std::optional<std::size_t> parting) {
    constexpr std::size_t Lead = 14;
    std::string_view text = answer.whole() ? std::string_view(answer.payload->text()) : answer.error;
    const std::size_t skipped = answer.whole() && parting > Lead ? *parting - Lead : 0;
    for (std::size_t count = 0; count < skipped && !text.empty(); ++count)
        text.remove_prefix(std::max<std::size_t>(characterLength(text), 1));
    return (skipped > 0 ? "…" : "") + shortened(replaceAll(text, "\n", " "), 32);
}

/// Every turn, with the answers of two runs side by side.
Section turnsSection(const Recording& recording, const Findings& findings) {
    const ArmComparison& comparison = findings.comparisons.at(findings.leadComparison.value());
    Table table{
        "turns",
        {"turn", "request", findings.arms[comparison.control].name, findings.arms[comparison.arm].name, "parts at"}};
    for (const Pair& pair : comparison.pairs) {
        const RecordedAnswer& other = recording.answers[pair.b];
        const Comparison& against = findings.answers[pair.b].against;
        const bool paired = other.saved && recording.answers[pair.a].saved;
        TableCell request = !paired ? TableCell("in one run only", Mark::Muted) : TableCell("the same");
        if (const std::optional<RequestChange> change = paired ? other.saved->change : std::nullopt) {
            request = change->kind == RequestChange::Kind::CallId ? TableCell("other call ids")
                                                                  : TableCell("changed", Mark::Doubt);
            request.explanation = capitalised(describe(*change));
        }
        const std::optional<std::size_t> parting = paired ? against.firstChar : std::nullopt;
        table.add({recording.study.prompts[other.prompt].text, request, glimpseOf(recording.answers[pair.a], parting),
                   glimpseOf(other, parting),
                   !paired                                   ? TableCell()
                   : against.differs()                       ? TableCell(whereTheyPart(against), Mark::Differs)
                   : against.relation == Relation::Identical ? TableCell("identical", Mark::Agrees)
                                                             : TableCell("cut short", Mark::Doubt)},
                  pair);
    }
    return {.title = "Turns", .tables = {std::move(table)}, .leading = true, .topic = Section::Topic::Rows};
}

Json firstRowToJson(const Recording& recording, const Findings& findings, const ArmComparison& comparison) {
    if (comparison.rows->differing.empty())
        return {};
    const PromptId row = comparison.rows->differing.front();
    const AnswerId id = comparison.pairs[row].b;
    const Comparison& against = findings.answers[id].against;
    const std::optional<RequestChange>& change = recording.answers[id].saved->change;
    constexpr std::array kinds{"value", "order", "call-id"};
    return {{"row", recording.study.prompts[row].text},
            {"index", row},
            {"first_char", orNull(against.firstChar)},
            {"first_fork", orNull(against.fork)},
            {"first_bit", orNull(against.firstBit)},
            {"request_changed", recording.saved->turns ? Json(change.has_value()) : Json()},
            {"change", change ? Json{{"kind", kinds.at(static_cast<std::size_t>(change->kind))},
                                     {"path", change->path},
                                     {"before", change->before},
                                     {"after", change->after}}
                              : Json()}};
}

Section statesSection(const Recording& recording, const Findings& findings) {
    Table table{"states", {"file", "form", "state", "against the first"}};
    for (const AnswerId id : recording.answers.ids()) {
        const AnswerFindings& found = findings.answers[id];
        table.add(
            {recording.armOf(id).name, recording.startOf(id).engine, found.state ? stateLetter(*found.state) : "",
             recording.answers[id].whole() ? std::string(nameOf(found.against.relation)) : recording.answers[id].error},
            Pair{found.baseline.value(), id});
    }
    return {.title = "States", .tables = {std::move(table)}, .leading = true, .topic = Section::Topic::Rows};
}

Json rowsToJson(const Recording& recording, const Findings& findings, const ArmComparison& comparison) {
    const RowCounts& rows = comparison.rows.value();
    Json differing = Json::array();
    for (const Pair& pair : comparison.pairs)
        if (const Comparison& against = findings.answers[pair.b].against;
            against.differs() || std::ranges::binary_search(rows.differing, recording.answers[pair.b].prompt))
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
            {"differ", rows.differing.size()},
            {"cached", rows.cached},
            {"other_prompt", rows.otherPrompt},
            {"failed", rows.failed},
            {"first", firstRowToJson(recording, findings, comparison)},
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
                "d is a token's logprob when scored again, less that when it was sampled. Masked tokens do not count.",
            .leading = true,
            .topic = Section::Topic::Rows};
}

} // namespace

std::vector<Section> sectionsOfSavedRuns(const Recording& recording, const Findings& findings) {
    if (findings.mismatch)
        return {mismatchSection(*findings.mismatch)};
    return {pairSection(recording, findings, findings.clearestPair.value()),
            recording.saved->turns               ? turnsSection(recording, findings)
            : recording.study.prompts.size() > 1 ? rowsSection(recording, findings)
                                                 : statesSection(recording, findings)};
}

Json savedRunsToJson(const Recording& recording, const Findings& findings) {
    Json states = Json::array();
    for (const AnswerId id : recording.answers.ids()) {
        const AnswerFindings& found = findings.answers[id];
        const RecordedAnswer& answer = recording.answers[id];
        states.push_back(
            {{"file", recording.armOf(id).name},
             {"request",
              recording.study.prompts.size() > 1 ? Json(recording.study.prompts[answer.prompt].text) : Json()},
             {"form", recording.startOf(id).engine},
             {"state", found.state ? Json(stateLetter(*found.state)) : Json()},
             {"relation", nameOf(found.against.relation)},
             {"error", answer.whole() ? Json() : Json(answer.error)}});
    }
    return {{"states", states},
            {"rows", rowsToJson(recording, findings, findings.comparisons[findings.leadComparison.value()])},
            {"mismatch", findings.mismatch ? mismatchToJson(*findings.mismatch) : Json()}};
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
