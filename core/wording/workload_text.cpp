#include "wording/workload_text.h"

#include "base/text.h"
#include "model/workload.h"
#include "wording/terms.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

std::string inBackticks(const std::string& name) {
    return "`" + name + "`";
}

std::vector<std::string> namesOf(const Needs& needs, Part::Kind kind, std::optional<int> request = {}) {
    std::vector<std::string> names;
    for (const Part& part : needs.parts)
        if (part.kind == kind && part.request == request)
            names.push_back(inBackticks(part.name));
    return names;
}

std::string describeCompanion(const Study& study, const Needs& needs, const Companion& companion) {
    if (!companion.prompt)
        return inBackticks(nameOf(study.workload.calls[companion.call]));
    const std::vector<std::string> fields = namesOf(needs, Part::Kind::Field, companion.number);
    if (companion.number >= 0)
        return fmt::format("request {}{}", companion.number + 1, fields.empty() ? "" : " with its " + listed(fields));
    return fields.empty() ? fmt::format("a request of {}",
                                        counted(split(study.prompts[*companion.prompt].text, ' ').size(), "word"))
                          : "a request with " + listed(fields);
}

/// Companions that are left but were not shown to be needed are counted, and not named.
std::vector<std::string> describeCompany(const Study& study, const Needs& needs,
                                         const std::vector<Companion>& company) {
    std::vector<std::string> clauses;
    for (const bool beside : {false, true}) {
        std::vector<std::string> needed;
        std::size_t others = 0;
        for (const Companion& each : company) {
            if (each.at.has_value() == beside &&
                std::ranges::count(needs.parts, Part{Part::Kind::Request, each.number}) > 0)
                needed.push_back(describeCompanion(study, needs, each));
            else if (each.at.has_value() == beside)
                ++others;
        }
        const char* where = beside ? "beside" : "after";
        addOnce(clauses, needed.empty() ? "" : fmt::format("only {} {}", where, listed(needed)));
        addOnce(clauses,
                others == 0 ? "" : fmt::format("{} {} that it may not need", where, counted(others, "other request")));
    }
    return clauses;
}

} // namespace

std::string describeRate(const AsSent& sent, const KindTraits& terms) {
    const Share changed = sent.changed();
    if (changed.count == 0)
        return fmt::format("nothing changed in {}", counted(changed.of, "answer"));
    constexpr std::size_t MostNamed = 5;
    std::vector<std::string> numbers;
    for (const int number : std::span(sent.changedRequests).first(std::min(sent.changedRequests.size(), MostNamed)))
        numbers.push_back(std::to_string(number + 1));
    addOnce(numbers, sent.changedRequests.size() > MostNamed
                         ? fmt::format("{} more", sent.changedRequests.size() - MostNamed)
                         : "");
    return fmt::format(
        "{} in {}{}{}", describe(sent.largestChange, terms), describe(changed, "answer"),
        sent.alone.of == 0 || sent.together.of == 0
            ? ""
            : fmt::format(" ({} alone, {} in a batch)", describe(sent.alone), describe(sent.together)),
        sent.requests == 1 ? "" : fmt::format(", to request{} {}", numbers.size() == 1 ? "" : "s", listed(numbers)));
}

std::vector<std::string> describeLeftOut(const AsSent& sent) {
    std::vector<std::string> sentences = sent.leftOut;
    for (const std::string& call : sent.failedCalls)
        sentences.push_back(fmt::format("The server did not carry out {}, so what follows it was not tested.", call));
    if (sent.notCompared > 0)
        sentences.push_back(fmt::format(
            "Of your {}, {} had no two whole answers to compare: the budget or the run ended first, or the server failed.",
            counted(sent.requests + sent.notCompared, "request"), grouped(sent.notCompared)));
    return sentences;
}

std::string describe(const Study& study, const Needs& needs) {
    const std::vector<std::string> flags = namesOf(needs, Part::Kind::Flag);
    const std::string ofFlags = flags.empty() ? "" : fmt::format("It shows only with {}.", listed(flags));
    if (!needs.requests)
        return ofFlags;
    const Prompt& prompt = study.prompts[needs.requests->prompt];
    std::vector<std::string> clauses = describeCompany(study, needs, prompt.company.value_or(std::vector<Companion>()));
    if (clauses.empty())
        clauses.push_back(needs.requests->width > 1
                              ? fmt::format("with no other, sent {} times at once", needs.requests->width)
                              : "with no other");
    if (const std::vector<std::string> fields = namesOf(needs, Part::Kind::Field); !fields.empty())
        clauses.push_back("only with its own " + listed(fields));
    return joinSentences(
        {fmt::format("{} it {}.",
                     prompt.turns.empty() ? "A request shows"
                                          : fmt::format("Your request {} shows", prompt.turns.front().number + 1),
                     listed(clauses)),
         ofFlags});
}

std::string describe(const RequestChange& change) {
    return fmt::format("at `{}`, {}“{}” became “{}”", change.path,
                       change.kind == RequestChange::Kind::Order ? "the order changed: " : "", change.before,
                       change.after);
}

std::string describeFirstTurn(const Recording& recording, const Findings& findings) {
    const ArmComparison& comparison = findings.comparisons.at(findings.leadComparison.value());
    if (!comparison.rows || comparison.rows->differing.empty())
        return {};
    const RecordedAnswer& answer = recording.answers[comparison.pairs[comparison.rows->differing.front()].b];
    const std::string& turn = recording.study.prompts[answer.prompt].text;
    const std::optional<RequestChange>& change = answer.saved->change;
    if (!change)
        return fmt::format("In {}, the server answered the same request differently.", turn);
    if (change->kind == RequestChange::Kind::CallId)
        return fmt::format(
            "In {}, the server answered differently, and the request was the same but for the ids of tool calls: {}. "
            "They matter only if the chat template prints them.",
            turn, describe(*change));
    return fmt::format("In {}, the request had already changed: {}.", turn, describe(*change));
}

} // namespace neartie
