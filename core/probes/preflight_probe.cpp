// Checks for what is not arithmetic at all. Its requests differ from the study's on purpose, so they give remarks and
// no verdict.
#include "base/text.h"
#include "probes/probe.h"

#include <algorithm>

namespace neartie {
namespace {

constexpr const char* ServerDefaults = "server defaults";
constexpr const char* AnotherSeed = "another seed";

class PreflightProbe : public Probe {
public:
    PreflightProbe()
        : Probe({.name = "preflight",
                 .role = Role::OnlyMeasures,
                 .listed = false,
                 .needsPriming = false,
                 .closesRepetition = true}) {}

    /// It comes after the opening, because nothing may generate before a start's first answer.
    std::vector<PlannedRound> plan(const PlanContext& context, PromptId prompt, int repetition) const override {
        std::vector<PlannedRound> rounds;
        if (prompt != context.prompts.front() || repetition != 0 || !context.study.answers().isGenerated)
            return rounds;
        const auto add = [&](const char* step, std::function<void(Request&)> edit) {
            rounds.push_back(
                roundOfOne(name(), step, prompt, 0, {.variant = step, .background = true, .edit = std::move(edit)}));
        };
        add(ServerDefaults, [](Request& request) { request.samplers = Samplers::ServerDefaults; });
        if (context.request().temperature > 0)
            add(AnotherSeed, [](Request& request) { request.settings.seed = request.settings.seed.value_or(0) ^ 1; });
        return rounds;
    }

    Observation observe(const ArmEvidence& evidence) const override {
        Observation seen;
        for (const AnswerId id : evidence.backgroundOf(name()))
            if (const std::optional<Remark> found = checkVariant(evidence, id))
                seen.remarks.push_back(*found);
        checkRepeatedAnswers(evidence, seen.remarks);
        return seen;
    }

private:
    static std::optional<Remark> checkVariant(const ArmEvidence& evidence, AnswerId id) {
        const std::optional<AnswerId> solo = evidence.soloFor(id);
        const RecordedAnswer& answer = evidence.answer(id);
        if (solo && answer.failed())
            return remark::CheckFailed{id};
        if (!solo || !answer.whole() || evidence.solosVary())
            return std::nullopt;

        const std::optional<std::size_t> firstChar =
            compare(*evidence.answer(*solo).payload, *answer.payload, {Scope::Shared}).firstChar;
        if (answer.variant == AnotherSeed)
            return firstChar ? remark::Simple::OtherSeedGaveOtherText : remark::Simple::OtherSeedGaveSameText;
        // One other text may be a glitch, so every plain answer to the prompt must have changed too.
        const auto keptItsText = [&](AnswerId plain) {
            return evidence.answer(plain).prompt == answer.prompt && !evidence.compare(*solo, plain).differs();
        };
        if (!firstChar || answer.variant != ServerDefaults ||
            std::ranges::any_of(evidence.answersAt(step::Plain), keptItsText))
            return std::nullopt;
        return remark::DefaultsChangeText{*firstChar,
                                          valueOf(evidence.recording().startOf(id).facts, DefaultSamplersFact)};
    }

    static bool passedOverLikeliest(const Payload& payload) {
        for (std::size_t position = 0; position < payload.size(); ++position)
            for (const Entry& entry : payload.top(position))
                if (payload.chosen(position).logprob.measured() &&
                    entry.logprob.value() > payload.chosen(position).logprob.value() + 1e-4)
                    return true;
        return false;
    }

    static void checkRepeatedAnswers(const ArmEvidence& evidence, Remarks& remarks) {
        const AnswerIds ids = evidence.answersOf(probe::Repeat);
        const auto remarkIfAny = [&](remark::Simple remark, auto holds) {
            if (std::ranges::any_of(ids, [&](AnswerId id) { return holds(evidence.answer(id), id); }))
                remarks.emplace_back(remark);
        };
        const bool greedy = evidence.study().requestFor(evidence.arm()).temperature == 0;
        remarkIfAny(remark::Simple::LikeliestTokenPassedOver, [&](const RecordedAnswer& answer, AnswerId) {
            const Prompt& prompt = evidence.study().prompts[answer.prompt];
            // A server that is told not to end passes over its end token.
            return greedy && !prompt.isAsClientsSend() && !(prompt.length && prompt.length->ignoreEnd) &&
                   passedOverLikeliest(*answer.payload);
        });
        remarkIfAny(remark::Simple::SeedIgnored, [&](const Answer&, AnswerId id) {
            const std::optional<AnswerId> solo = evidence.soloFor(id);
            return !greedy && solo && evidence.compare(*solo, id).fork && evidence.compare(*solo, id).maxDrift == 0.0;
        });
        remarkIfAny(remark::Simple::TokensWereDrafted, [](const Answer& answer, AnswerId) {
            return answer.counts.draftedTokens > 0 ||
                   std::ranges::count(answer.payload->positions().entries, Logprob::placeholder(), &Entry::logprob) > 0;
        });
        remarkIfAny(remark::Simple::LogprobsAreFilledIn, [](const Answer& answer, AnswerId) {
            return answer.payload->grade() == Grade::Tokens && !answer.payload->hasGaps();
        });
        remarkIfAny(remark::Simple::TokensNotCounted, [](const Answer& answer, AnswerId) {
            return answer.payload->ending() == "length" && answer.payload->size() == 0 &&
                   !answer.counts.generatedTokens;
        });
        remarkIfAny(remark::Simple::ContextTooSmall, [](const Answer& answer, AnswerId) {
            return answer.failed() && contains(lowercase(answer.error), "context");
        });
    }
};

} // namespace

const Probe& preflightProbe() {
    static const PreflightProbe probe;
    return probe;
}

} // namespace neartie
