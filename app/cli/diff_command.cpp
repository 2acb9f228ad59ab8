#include "commands.h"
#include "output.h"

#include "import/saved_replies.h"
#include "report/findings_json.h"
#include "report/junit.h"
#include "wording/wording.h"

#include <nlohmann/json.hpp>

namespace neartie::cli {
namespace {

constexpr std::size_t MostRowsPrinted = 60;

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

Section statesSection(const Json& states, bool batch) {
    Table table{"states", {"file", batch ? "request" : "form", "state", "against the first"}};
    for (const Json& each : states)
        if (!batch || each["relation"] != "identical")
            table.rows.push_back({textOf(each["file"]), textOf(each[batch ? "request" : "form"]), textOf(each["state"]),
                                  textOf(each[each["error"].is_null() ? "relation" : "error"])});
    const bool tooLong = table.rows.size() > MostRowsPrinted;
    return {.title = batch ? "Requests that are not identical" : "States",
            .tables = {std::move(table)},
            .reference = tooLong};
}

} // namespace

int diffCommand(const Arguments& arguments) {
    const SavedReplies saved = compareSavedReplies(std::vector<Path>(arguments.inputs.begin(), arguments.inputs.end()));
    const Recording& recording = saved.recording;
    const Findings& findings = saved.findings;
    const FindingsText text = textOf(recording, findings);
    const Pair pair = arguments.json ? saved.pair : *findings.clearestPair;
    const PairFindings judged = analysePair(recording, findings, pair.a, pair.b);
    const Json states = statesToJson(saved);
    if (arguments.json) {
        Json json = pairToJson(recording.payloadOf(pair.a), recording.payloadOf(pair.b), judged);
        json["verdict"] = nameOf(findings.verdict);
        json["states"] = states;
        printJson(json);
    } else {
        Document document{.verdict = findings.verdict, .headline = text.headline, .lead = text.notes};
        document.lead.insert(document.lead.begin(), text.detail);
        const auto label = [&](AnswerId id) { return findings.arms[recording.startOf(id).arm].name; };
        if (judged.comparison.differs())
            document.sections.push_back(pairSection(recording.payloadOf(pair.a), recording.payloadOf(pair.b), judged,
                                                    label(pair.a), label(pair.b)));
        if (Section section = statesSection(states, recording.study.prompts.size() > 1);
            !section.tables[0].rows.empty())
            document.sections.push_back(std::move(section));
        printDocument(document, arguments.all);
    }
    writeJunit(arguments, toJunit("diff", findings.verdict, text.detail));
    return statusOf(findings.verdict);
}

} // namespace neartie::cli
