// The request with a limit on tokens that it has not had before. A gateway that stores replies has none for it, so
// the server behind must answer, and the common start of the two answers can be compared.
#include "base/text.h"
#include "probes/probe.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

class LimitProbe : public Probe {
public:
    LimitProbe()
        : Probe({.name = probe::Limit,
                 .words = {"With another limit on tokens",
                           "Asks for slightly shorter answers, which a gateway cannot have stored.",
                           "the limit on tokens"},
                 .role = Role::OnlyMeasures,
                 .kinds = {AnswerKind::Tokens},
                 .listed = false,
                 .acts = Acts::Never}) {}

    /// An investigation comes to this only while nothing differs, so it can send a batch too. In a fixed plan that
    /// would count the batch's differences a second time.
    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        constexpr int ShortestAnswer = 4;
        const Prompt& own = context.study.prompts[prompt];
        const bool investigates = context.study.investigation.has_value();
        // A tool call that is cut short is no answer.
        if (prompt != context.prompts.front() || (repetition > 0 && !investigates) || own.isSentAsItIs() ||
            contains(own.extra + context.request().extra, "\"tools\""))
            return {};
        std::vector<PlannedRound> rounds;
        int limit = context.maxTokens(prompt);
        for (const int width : {1, 1, investigates && context.widestRound() > 1 ? context.widestRound() : 0}) {
            if (width == 0 || limit - width < ShortestAnswer)
                break;
            PlannedRound& round = rounds.emplace_back(roundOfCopies(name(), "shorter", prompt, repetition, width));
            for (PlannedRequest& each : round.requests)
                each = {.variant = fmt::format("at most {} tokens", --limit),
                        .edit = [limit](Request& request) { request.settings.maxTokens = limit; }};
        }
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds ids =
            filtered(evidence.answersOf(name()), [&](AnswerId id) { return evidence.soloFor(id).has_value(); });
        Observation seen = observeCells(evidence, cellsOf(evidence, name(), ids), {});
        seen.underFactor.clear();
        // One such answer may be a glitch.
        if (seen.tally.differing > 1 && !evidence.solosVary())
            seen.remarks.emplace_back(remark::Simple::RepeatsOnlyWithTheSameLimit);
        return seen;
    }
};

} // namespace

const Probe& limitProbe() {
    static const LimitProbe probe;
    return probe;
}

} // namespace neartie
