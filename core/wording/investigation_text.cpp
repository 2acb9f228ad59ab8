#include "wording/investigation_text.h"

#include "base/text.h"
#include "wording/terms.h"
#include "wording/workload_text.h"

#include <fmt/format.h>

#include <utility>

namespace neartie {

std::string describeCase(const Study& study, const MinimalCase& found) {
    const std::string cause = factorsInWords({found.cause}, study.kind()).factor;
    if (found.reproduced.count == 0)
        return fmt::format("None: the case for {} did not reproduce in {}.", cause,
                           counted(found.reproduced.of, "fresh attempt"));
    std::vector<std::string> size{fmt::format("Width {}", found.shape.width)};
    if (found.promptTokens)
        size.push_back("a prompt of " + counted(*found.promptTokens, "token"));
    if (study.answers().isGenerated)
        size.push_back("answers of " + counted(found.maxTokens, "token"));
    const std::vector<std::string> thresholds = thresholdsOf(found);
    return joinSentences({fmt::format("{}, for {}{}.", listed(size), cause,
                                      thresholds.empty() ? "" : ", which shows only " + listed(thresholds)),
                          found.needs ? describe(study, *found.needs) : ""});
}

std::vector<std::string> thresholdsOf(const MinimalCase& found) {
    const auto unlessExact = [](const Threshold& threshold) {
        return threshold.notAt + 1 == threshold.from ? "" : fmt::format(" (not at {})", grouped(threshold.notAt));
    };
    std::vector<std::string> phrases;
    if (found.width)
        phrases.push_back(fmt::format("from width {}{}", found.width->from, unlessExact(*found.width)));
    if (found.prompt)
        phrases.push_back(
            fmt::format("from {}{}", counted(found.prompt->from, "prompt token"), unlessExact(*found.prompt)));
    if (found.fromPosition)
        phrases.push_back(fmt::format("from position {} of the answer", *found.fromPosition));
    return phrases;
}

std::string describeLimits(const Study& study, const Findings& findings) {
    const Limits& limits = study.investigation.value();
    const Investigation& found = findings.investigation.value();
    const Coverage& covered = findings.arms.front().covered;
    const bool hasLengths = study.answers().isGenerated;
    std::vector<std::string> missed;
    for (const auto& [isMissed, limit] :
         {std::pair(covered.width.value_or(1) < limits.width, fmt::format("width {}", limits.width)),
          {hasLengths && covered.promptTokens.value_or(0) < limits.promptTokens,
           "prompts of " + counted(limits.promptTokens, "token")},
          {hasLengths && covered.answerTokens.value_or(0) < limits.answerTokens,
           "answers of " + counted(limits.answerTokens, "token")},
          {std::cmp_less(found.answersCompared, limits.requests), counted(limits.requests, "compared answer")},
          {!found.paused && limits.idleSeconds > 0, "an idle pause"}})
        addOnce(missed, isMissed && findings.verdict == Verdict::NoDifferenceSeen ? limit : "");
    return joinSentences(
        {missed.empty()
             ? ""
             : fmt::format(
                   "The investigation did not reach {}: the server or the budget did not allow that, or the server does not show it.",
                   listed(missed, "or")),
         study.arms.front().launched()
             ? ""
             : fmt::format(
                   "Neartie did not start this server, so it tried no restart, and kept to width {}{}.", limits.width,
                   limits.generatedTokens > 0 ? " and " + counted(limits.generatedTokens, "generated token") : "")});
}

} // namespace neartie
