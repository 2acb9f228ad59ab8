// The plain request, as a client sends it: no logprobs and no neutral samplers. Neartie's other requests
// override the server's samplers, so they cannot see one that draws tokens even at temperature 0.
#include "probes/probe.h"

#include "stats/statistics.h"

#include <algorithm>

namespace neartie {
namespace {

constexpr const char* PlainWithNeutralSamplers = "plain, with neutral samplers";

constexpr int PlainRequestsPerOpening = 2;
/// With fewer, a sampler that changes half of the answers could not be told from a fault that spared the neutral ones.
constexpr int SamplerConfirmations = 8;

class SamplerProbe : public Probe {
public:
    SamplerProbe()
        : Probe({.name = probe::Sampler,
                 .words = {"Plain requests", "Sends the request as a client does, with the server's own samplers.",
                           "a default sampler"},
                 .kinds = {AnswerKind::Tokens},
                 .listed = false,
                 .closesRepetition = true,
                 .sizes = {Size::GivenPrompts}}) {}

    /// Every start has plain requests, because arms are compared on them too.
    std::vector<PlannedRound> opening(const PlanContext& context, PromptId prompt) const override {
        std::vector<PlannedRound> rounds;
        for (int repetition = 0; repetition < PlainRequestsPerOpening; ++repetition)
            std::ranges::move(plan(context, prompt, repetition), std::back_inserter(rounds));
        return rounds;
    }

    /// A request that is sent as it is, is plain already.
    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        if (context.study.prompts[prompt].isAsClientsSend())
            return {};
        return {plainRound(step::Plain, prompt, repetition, repetition % 2 == 1)};
    }

    /// If plain answers vary and solo answers do not, more are sent, every other one with neutral samplers.
    FollowUp followUp(const PlanContext&, PromptId prompt, int repetition) const override {
        FollowUp more{[prompt](const EarlierAnswers& earlier) {
            return earlier.texts(prompt, step::Plain).size() > 1 && earlier.soloTexts(prompt).size() == 1 &&
                   !earlier.wasSent(prompt, PlainWithNeutralSamplers);
        }};
        for (int count = 0; count < SamplerConfirmations; ++count)
            for (const char* step : {PlainWithNeutralSamplers, step::Plain})
                more.rounds.push_back(plainRound(step, prompt, repetition, count % 2 == 1));
        return more;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        const AnswerIds plain = evidence.answersAt(step::Plain);
        Observation seen =
            observeCells(evidence, cellsOf(evidence, name(), plain, commonestAmong(evidence, plain)), {});
        seen.comparesOnlyText = true;

        const AnswerIds neutral = evidence.whole(evidence.answersAt(PlainWithNeutralSamplers));
        const bool neutralVaries =
            !differingIn(cellsOf(evidence, name(), neutral, commonestAmong(evidence, neutral))).empty();
        const std::size_t compared = evidence.whole(plain).size();
        const bool confirmed = !neutralVaries && fisherP(std::min(seen.tally.differing, compared), compared, 0,
                                                         neutral.size()) <= Significance;
        seen.clues = cluesWhere({{Clue::NeutralSamplersVaryToo, neutralVaries}, {Clue::Unconfirmed, !confirmed}});
        if (confirmed)
            seen.remarks.emplace_back(remark::SamplerDraws{
                valueOf(evidence.recording().startOf(neutral.front()).facts, DefaultSamplersFact)});
        return seen;
    }

private:
    /// Some clients stream and others do not, so plain requests take turns, unless the study has streaming off.
    PlannedRound plainRound(std::string_view step, PromptId prompt, int repetition, bool streamed) const {
        const Samplers samplers = step == step::Plain ? Samplers::ServerDefaults : Samplers::Neutral;
        return roundOfOne(name(), std::string(step), prompt, repetition,
                          {.variant = std::string(step), .edit = [samplers, streamed](Request& request) {
                               request.makePlain();
                               request.settings.stream = request.settings.stream && streamed;
                               request.samplers = samplers;
                           }});
    }
};

} // namespace

const Probe& samplerProbe() {
    static const SamplerProbe probe;
    return probe;
}

} // namespace neartie
