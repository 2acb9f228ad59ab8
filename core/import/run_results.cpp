#include "import/run_results.h"

#include "base/error.h"
#include "base/json_values.h"
#include "base/sha256.h"
#include "base/text.h"
#include "model/prompt_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

namespace neartie {
namespace {

std::string asText(const Json& value) {
    return value.is_string() || value.is_null() ? textOf(value) : dumpJson(value);
}

Answer answerWithText(std::string text, const std::string& error = {}) {
    if (!error.empty() || text.empty())
        return {.outcome = error.empty() ? Outcome::Empty : Outcome::Failed,
                .error = error.empty() ? "the answer is empty" : shortened(error, 300)};
    return {.outcome = Outcome::Whole, .payload = std::make_shared<const Payload>(Tokens(), std::move(text), "")};
}

void addScore(ReplyFile::Item& item, const std::string& name, const Json& value) {
    if (const std::optional<double> score = value.is_boolean() ? std::optional<double>(value == true) : numberOf(value);
        score && std::isfinite(*score))
        item.row.scores[name] = *score;
}

/// A generation is one string. A multiple-choice task has a log-likelihood and a flag for each choice.
void addResponses(const Json& value, std::vector<std::string>& parts) {
    if (!value.is_array())
        return parts.push_back(asText(value));
    for (const Json& each : value)
        addResponses(each, parts);
}

/// The context and the second argument of each request. Older versions of lm-eval list them, and newer ones name them.
std::vector<std::pair<Json, Json>> requestsOf(const Json& line) {
    std::vector<std::pair<Json, Json>> requests;
    for (const Json& each : member(line, "arguments"))
        requests.emplace_back(each.is_array() ? element(each, 0) : member(each, "arg_0"),
                              each.is_array() ? element(each, 1) : member(each, "arg_1"));
    return requests;
}

/// A context is text with its chat template applied, or a list of one string that holds a chat's messages as JSON.
std::optional<Prompt> promptOfGeneration(const Json& context, const Json& settings) {
    const Json messages = parseJsonOrNull(textOf(element(context, 0)));
    if (!context.is_string() && !member(element(messages, 0), "role").is_string())
        return std::nullopt;
    Prompt prompt = context.is_string() ? Prompt{.text = textOf(context)} : conversationPrompt(messages);
    if (!arrayAt(settings, "until").empty())
        prompt.extra = dumpJson({{"stop", member(settings, "until")}});
    return prompt;
}

/// A document has a line for each filter, all with the same responses.
ReplyFile readLmEval(std::string_view text, const Path& file) {
    ReplyFile run{.form = "lm-eval samples", .rawPrompts = true};
    std::map<std::string, std::size_t> places;
    std::set<std::pair<std::string, std::string>> lines;
    forEachJsonValue(text, file, [&](const Json& line) {
        if (!line.contains("doc_id") || !line.contains("resps"))
            throw Error("A line of lm-eval's samples needs `doc_id` and `resps`. Remove this one.");
        const std::string id = "doc_id " + idOf(line["doc_id"]);
        const std::string filter = textOf(member(line, "filter"));
        if (!lines.emplace(id, filter).second)
            throw Error(fmt::format(
                "The {} appears twice, so the rows cannot be joined. Give each task and run a file of its own.", id));
        const auto [place, isNew] = places.try_emplace(id, run.items.size());
        if (isNew) {
            std::vector<std::string> parts;
            addResponses(line["resps"], parts);
            ReplyFile::Item& item = run.items.emplace_back(ReplyFile::Item{id, answerWithText(join(parts, "\n"))});
            // The hash covers only the first request's context.
            item.promptMark = textOf(member(line, "prompt_hash"));
            for (const auto& [context, second] : requestsOf(line)) {
                item.promptMark += asText(context) + textOf(second);
                // The second argument of a generation is its settings, and that of a log-likelihood is the text to
                // score.
                if (!second.is_object() || item.row.prompt)
                    continue;
                item.row.settings = dumpJson(second);
                item.row.prompt = promptOfGeneration(context, second);
                if (item.row.prompt)
                    item.row.prompt->expected = asText(member(line, "target"));
                run.rawPrompts = context.is_string();
            }
        }
        ReplyFile::Item& item = run.items[place->second];
        // A filter's output, and a metric that is no single number, can change while the text does not.
        std::string derived = item.row.derived + dumpJson(member(line, "filtered_resps"));
        for (const Json& metric : arrayAt(line, "metrics")) {
            const Json& value = member(line, textOf(metric));
            addScore(item, textOf(metric) + (filter.empty() || filter == "none" ? "" : "," + filter), value);
            derived += value.is_structured() ? dumpJson(value) : "";
        }
        item.row.derived = toHex(sha256(derived));
    });
    return run;
}

ReplyFile::Item promptfooItem(const Json& row) {
    if (!row.contains("testIdx"))
        throw Error("A result of promptfoo needs `testIdx`. Write the file again with a newer promptfoo.");
    const Json& response = member(row, "response");
    const std::int64_t promptIndex = integerOf(member(row, "promptIdx")).value_or(0);
    // A failed assertion is in `error` too, beside an answer that is whole.
    const std::string error =
        response.contains("output")
            ? ""
            : asText(response.contains("error") ? member(response, "error") : member(row, "error"));
    ReplyFile::Item item{fmt::format("testIdx {}{}", idOf(row["testIdx"]),
                                     promptIndex == 0 ? "" : fmt::format(", promptIdx {}", promptIndex)),
                         answerWithText(asText(member(response, "output")), error)};
    item.answer.stamp.fromCache = member(response, "cached") == true;
    item.promptMark = textOf(member(member(row, "prompt"), "raw"));
    if (const Json messages = parseJsonOrNull(item.promptMark); member(element(messages, 0), "role").is_string())
        item.row.prompt = conversationPrompt(messages);
    else if (!item.promptMark.empty())
        item.row.prompt = {.text = item.promptMark};
    addScore(item, "success", member(row, "success"));
    addScore(item, "score", member(row, "score"));
    return item;
}

ReplyFile readPromptfoo(const Json& whole) {
    ReplyFile run{.form = "promptfoo results"};
    const Json& outer = member(whole, "results");
    for (const Json& row : outer.is_array() ? outer : arrayAt(outer, outer.contains("results") ? "results" : "outputs"))
        run.items.push_back(promptfooItem(row));
    return run;
}

/// These files have no prompts or ids, so rows are joined by their place.
ReplyFile readBenchmark(const Json& result) {
    if (!member(result, "generated_texts").is_array())
        throw Error(
            "This benchmark result has no answers in it. Run vLLM's benchmark with --save-detailed, or SGLang's with --output-details.");
    ReplyFile run{.form = "benchmark results"};
    for (const Json& text : result["generated_texts"]) {
        const std::size_t row = run.items.size();
        run.items.push_back({.id = fmt::format("row {}", row),
                             .answer = answerWithText(asText(text), asText(element(member(result, "errors"), row))),
                             .promptMark = asText(element(member(result, "input_lens"), row))});
    }
    return run;
}

} // namespace

std::vector<ReplyFile> readRunResults(std::string_view text, const Path& file) {
    std::vector<ReplyFile> runs;
    if (hasJsonKey(text, "doc_id") && hasJsonKey(text, "resps")) {
        runs.push_back(readLmEval(text, file));
    } else if (hasJsonKey(text, "testIdx")) {
        // As JSONL, promptfoo writes a row a line.
        ReplyFile lines{.form = "promptfoo results"};
        forEachJsonValue(text, file, [&](const Json& value) {
            if (value.contains("results"))
                runs.push_back(readPromptfoo(value));
            else
                lines.items.push_back(promptfooItem(value));
        });
        if (!lines.items.empty())
            runs.push_back(std::move(lines));
    } else if (hasJsonKey(text, "total_output_tokens") || hasJsonKey(text, "generated_texts")) {
        forEachJsonValue(text, file, [&](const Json& value) { runs.push_back(readBenchmark(value)); });
    }
    for (std::size_t index = 0; index < runs.size(); ++index) {
        ReplyFile& run = runs[index];
        if (runs.size() > 1)
            run.part = fmt::format("run {}", index + 1);
        std::set<std::string_view> ids;
        for (const ReplyFile::Item& item : run.items)
            if (!ids.insert(item.id).second)
                throw Error(fmt::format(
                    "In {}, {} appears twice, so the rows cannot be joined. Give each run a file of its own.",
                    file.string(), item.id));
        if (run.items.empty())
            throw Error(file.string() + " has no rows. Give the results of a run that had answers.");
    }
    return runs;
}

} // namespace neartie
