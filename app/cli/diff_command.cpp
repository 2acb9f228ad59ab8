#include "commands.h"
#include "output.h"

#include "base/text.h"
#include "import/saved_replies.h"
#include "model/prompt_json.h"
#include "report/findings_json.h"
#include "report/junit.h"
#include "report/row_sections.h"
#include "wording/wording.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace neartie::cli {
namespace {

Json statesToJson(const SavedReplies& saved) {
    Json states = Json::array();
    for (const AnswerId id : saved.recording.answers.ids()) {
        const AnswerFindings& found = saved.findings.answers[id];
        const RecordedAnswer& answer = saved.recording.answers[id];
        states.push_back({{"file", saved.findings.arms[saved.recording.startOf(id).arm].name},
                          {"request", saved.recording.study.prompts.size() > 1
                                          ? Json(saved.recording.study.prompts[answer.prompt].text)
                                          : Json()},
                          {"form", saved.recording.startOf(id).engine},
                          {"state", found.state ? Json(stateLetter(*found.state)) : Json()},
                          {"relation", nameOf(found.against.relation)},
                          {"error", answer.whole() ? Json() : Json(answer.error)}});
    }
    return states;
}

Section statesSection(const Json& states) {
    Table table{"states", {"file", "form", "state", "against the first"}};
    for (const Json& each : states)
        table.rows.push_back({textOf(each["file"]), textOf(each["form"]), textOf(each["state"]),
                              textOf(each[each["error"].is_null() ? "relation" : "error"])});
    return {.title = "States", .tables = {std::move(table)}};
}

void savePrompts(const RowCounts& rows, const Path& file) {
    if (rows.differingPrompts.empty())
        return printRemark(rows.differ == 0 ? "No row differs, so no prompts were saved."
                                            : "These files do not hold their prompts, so none were saved.");
    std::string lines;
    for (const Prompt& prompt : rows.differingPrompts)
        lines += dumpJson(promptToJson(prompt)) + "\n";
    writeFile(file, lines);
    printRemark(fmt::format("Saved {} in {}. Name it as a study's prompt_file{}.",
                            counted(rows.differingPrompts.size(), "prompt"), file.string(),
                            rows.rawPrompts ? ", with chat = false under [request]" : ""));
}

} // namespace

int diffCommand(const Arguments& arguments) {
    if (arguments.gate == "repeats")
        throw Error(
            "diff compares each file with the first, so its only gate is matches-control. Leave out --gate repeats.");
    const SavedReplies saved = compareSavedReplies(std::vector<Path>(arguments.inputs.begin(), arguments.inputs.end()));
    const Recording& recording = saved.recording;
    const Findings& findings = saved.findings;
    const FindingsText text = textOf(recording, findings);
    // The figures of vectors stand for all the files, so they are those of the pair that differs most.
    const bool vectors = recording.payloadOf(saved.pair.a).kind() == AnswerKind::Vectors;
    const Pair pair = arguments.json && !vectors ? saved.pair : *findings.clearestPair;
    const PairFindings judged = analysePair(recording, findings, pair.a, pair.b);
    const ArmComparison& lead = findings.comparisons[findings.leadComparison.value()];
    if (!arguments.savePrompts.empty())
        savePrompts(lead.rows.value(), arguments.savePrompts);
    if (arguments.json) {
        Json json = pairToJson(recording.payloadOf(pair.a), recording.payloadOf(pair.b), judged);
        json["verdict"] = nameOf(findings.verdict);
        json["states"] = statesToJson(saved);
        json["rows"] = rowsToJson(recording, findings, lead);
        json["mismatch"] = findings.mismatch ? mismatchToJson(findings.mismatch->figures) : Json();
        printJson(json);
    } else {
        Document document{.verdict = findings.verdict, .headline = text.headline, .lead = text.notes};
        document.lead.insert(document.lead.begin(), text.detail);
        const auto label = [&](AnswerId id) { return findings.arms[recording.startOf(id).arm].name; };
        if (judged.comparison.differs() && !findings.mismatch)
            document.sections.push_back(pairSection(recording.payloadOf(pair.a), recording.payloadOf(pair.b), judged,
                                                    label(pair.a), label(pair.b)));
        const Section section = findings.mismatch                    ? mismatchSection(findings.mismatch->figures)
                                : recording.study.prompts.size() > 1 ? rowsSection(recording, findings)
                                                                     : statesSection(statesToJson(saved));
        if (!section.tables.empty())
            document.sections.emplace_back(section).leading = true;
        printDocument(document, arguments.all);
    }
    writeJunit(arguments, toJunit("diff", findings.verdict, text.detail));
    return statusOf(findings.verdict);
}

} // namespace neartie::cli
