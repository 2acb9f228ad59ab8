// Whether the text depends on the form of the request: on streaming, or on asking for logprobs. If it does, what
// Neartie measures with both is not what other clients get.
#include "probes/probe.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace neartie {
namespace {

constexpr const char* WithoutLogprobs = "without logprobs";
constexpr const char* OtherStreaming = "other streaming";
constexpr const char* WithoutEither = "without logprobs or streaming";

constexpr int FormConfirmations = 3;

class FormProbe : public Probe {
public:
    FormProbe()
        : Probe({.name = probe::Form,
                 .words = {"Other forms of the request", "Sends the request with and without streaming and logprobs.",
                           "the form of the request"},
                 .kinds = {AnswerKind::Tokens},
                 .listed = false,
                 .needsPriming = false,
                 .closesRepetition = true,
                 .sizes = {Size::FirstGivenPrompt}}) {}

    /// One prompt is tried in each form. For the others, the plain request shows whether the form may matter.
    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        const auto first = std::ranges::find_if(
            context.prompts, [&](PromptId each) { return !context.study.prompts[each].isAsClientsSend(); });
        // An investigation asks for another repetition only if it wants one.
        if ((repetition > 0 && !context.study.investigation) || first == context.prompts.end() || prompt != *first)
            return {};
        return {inForm(WithoutLogprobs, prompt, 0), inForm(OtherStreaming, prompt, 0)};
    }

    /// One other text may be a glitch, so each form is sent several times more. A solo answer follows, to show that the
    /// server itself did not change meanwhile.
    FollowUp followUp(const PlanContext&, PromptId prompt, int repetition) const override {
        FollowUp more{[prompt](const EarlierAnswers& earlier) {
            const std::set<std::string> solos = earlier.soloTexts(prompt);
            const auto hasOtherText = [&](const char* step) {
                return !std::ranges::includes(solos, earlier.texts(prompt, step));
            };
            return solos.size() == 1 &&
                   std::ranges::any_of(std::array{step::Plain, WithoutLogprobs, OtherStreaming}, hasOtherText) &&
                   !earlier.wasSent(prompt, WithoutEither);
        }};
        for (int count = 0; count < FormConfirmations; ++count)
            for (const char* form : {WithoutLogprobs, OtherStreaming, WithoutEither})
                more.rounds.push_back(inForm(form, prompt, repetition));
        for (const char* step : {step::Priming, step::Between})
            more.rounds.push_back(roundOfCopies(probe::Repeat, step, prompt, repetition));
        return more;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds all = evidence.answersOf(name());
        // A server may refuse a form. Then its clients cannot use that form either, so nothing is hidden from them.
        const auto refused = [&](AnswerId id) {
            const int status = evidence.answer(id).httpStatus;
            return status == 400 || status == 422 || status == 501;
        };
        const AnswerIds compared = filtered(all, [&](AnswerId id) { return !refused(id) && evidence.soloFor(id); });
        Observation seen = observeCells(evidence, cellsOf(evidence, name(), compared), {});
        seen.comparesOnlyText = true;

        std::map<std::string_view, std::size_t> changes;
        for (const Pair& pair : differingIn(seen.cells))
            ++changes[evidence.roundOf(pair.b).step];
        // The forms that never changed the text say nothing about those that did.
        std::erase_if(seen.underFactor,
                      [&](const Pair& pair) { return !changes.contains(evidence.roundOf(pair.b).step); });
        const bool confirmed = std::ranges::any_of(changes, [](const auto& form) { return form.second > 1; });
        seen.clues = cluesWhere({{Clue::Unconfirmed, !confirmed}});
        if (confirmed)
            seen.remarks.emplace_back(
                remark::FormChangesText{changes[WithoutLogprobs] > 1, changes[OtherStreaming] > 1});

        for (const AnswerId id : all)
            if (refused(id) && evidence.soloFor(id))
                seen.remarks.emplace_back(remark::CheckFailed{id});
        return seen;
    }

private:
    PlannedRound inForm(std::string_view form, PromptId prompt, int repetition) const {
        return roundOfOne(name(), std::string(form), prompt, repetition,
                          {.variant = std::string(form), .edit = [form](Request& request) {
                               RequestSettings& settings = request.settings;
                               settings.topLogprobs = form == OtherStreaming ? settings.topLogprobs : 0;
                               settings.stream = form == OtherStreaming ? !settings.stream
                                                                        : form == WithoutLogprobs && settings.stream;
                           }});
    }
};

} // namespace

const Probe& formProbe() {
    static const FormProbe probe;
    return probe;
}

} // namespace neartie
