// What is not arithmetic at all. Its requests differ from the study's on purpose, so they give notes and no verdict.
#include "probes/background.h"
#include "probes/probe.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace neartie {
namespace {

constexpr const char* WithoutLogprobs = "without logprobs";
constexpr const char* OtherStreaming = "other streaming";
constexpr const char* ServerDefaults = "server defaults";
constexpr const char* AnotherSeed = "another seed";

class PreflightProbe : public Probe {
public:
    std::string_view name() const override { return "preflight"; }
    std::string_view factor() const override { return {}; }
    bool listed() const override { return false; }

    /// It comes after the opening, because nothing may generate before a start's first answer.
    std::vector<PlannedRound> plan(const PlanContext& context, int prompt, int repetition) const override {
        std::vector<PlannedRound> rounds;
        if (prompt != 0 || repetition != 0 || context.study.decides())
            return rounds;
        const auto add = [&](const char* step, std::function<void(Request&)> shape) {
            rounds.push_back(
                roundOf("preflight", step, 0, {.variant = step, .background = true, .shape = std::move(shape)}));
        };
        const RequestSettings settings = context.study.requestFor(context.arm);
        if (settings.topLogprobs > 0)
            add(WithoutLogprobs, [](Request& request) { request.settings.topLogprobs = 0; });
        add(OtherStreaming, [](Request& request) { request.settings.stream = !request.settings.stream; });
        add(ServerDefaults, [](Request& request) { request.neutral = false; });
        if (settings.temperature > 0)
            add(AnotherSeed, [](Request& request) { request.settings.seed = request.settings.seed.value_or(0) ^ 1; });
        return rounds;
    }

    Judgement judge(ArmEvidence& evidence) const override {
        Judgement judgement{{.name = "preflight"}};
        for (const int id : evidence.backgroundOf(name()))
            checkVariant(evidence, id, judgement);
        checkSolos(evidence, judgement);
        return judgement;
    }

    void reconcile(ArmEvidence& evidence, Judgement& own, Judgements& all) const override {
        std::set<bool> sent;
        std::set<bool> moved;
        for (const auto& judgement : all) {
            for (const Cell& cell : judgement.second.cells) {
                const bool asItIs = !evidence.study().prompts[cell.prompt].body.empty();
                sent.insert(asItIs);
                if (cell.differing.size() > 0)
                    moved.insert(asItIs);
            }
        }
        if (sent.size() == 2 && moved == std::set{true})
            own.alerts.emplace_back(
                "Only your request, sent as it is, differs; with temperature 0 and neutral penalties it does not. "
                "Look at its temperature, seed and penalties.");
        else if (evidence.hasSamplingRequest())
            own.alerts.emplace_back(
                "Your request, sent as it is, samples with no seed, so its answers are meant to differ. Causes were judged without it.");
    }

private:
    static void checkVariant(const ArmEvidence& evidence, int id, Judgement& judgement) {
        const std::optional<int> solo = evidence.soloBeside(id);
        const RecordedAnswer& answer = evidence.answer(id);
        if (solo && answer.failed())
            judgement.notes.push_back(
                fmt::format("The preflight's request \"{}\" failed, so that was not checked ({}).", answer.variant,
                            shortened(answer.error, 160)));
        if (!solo || !answer.whole() || evidence.solosVary())
            return;
        const std::optional<std::size_t> parts =
            compare(*evidence.answer(*solo).payload, *answer.payload, {Scope::Shared}).firstChar;
        if (answer.variant == AnotherSeed && !parts)
            judgement.alerts.emplace_back(
                "Another seed gave the same text, so the seed or the temperature is being ignored, "
                "or this prompt leaves no choice. Sampling was not shown to repeat.");
        else if (answer.variant == AnotherSeed)
            judgement.notes.emplace_back("The same seed repeats alone, and another seed differs.");
        else if (parts && answer.variant == ServerDefaults)
            judgement.notes.push_back(fmt::format(
                "The server's defaults include a penalty or sampler: without neutral ones the text differs from character {}.",
                *parts));
        else if (parts)
            judgement.notes.push_back(fmt::format(
                "The text changes with whether {} asked for, from character {}. Compare only like requests.",
                answer.variant == WithoutLogprobs ? "logprobs are" : "streaming is", *parts));
    }

    static bool passedOverLikeliest(const Payload& payload) {
        for (std::size_t position = 0; position < payload.size(); ++position)
            for (const Entry& entry : payload.top(position))
                if (payload.chosen(position).logprob.measured() &&
                    entry.logprob.value() > payload.chosen(position).logprob.value() + 1e-4)
                    return true;
        return false;
    }

    static void checkSolos(const ArmEvidence& evidence, Judgement& judgement) {
        const auto any = [&](auto holds) {
            return std::ranges::any_of(evidence.answersOf("repeat"),
                                       [&](int id) { return holds(evidence.answer(id), id); });
        };
        const bool greedy = evidence.study().requestFor(evidence.arm()).temperature == 0;
        const auto isNeutral = [&](int id) {
            return evidence.study().prompts[evidence.answer(id).prompt].body.empty();
        };
        if (greedy &&
            any([&](const Answer& answer, int id) { return isNeutral(id) && passedOverLikeliest(*answer.payload); }))
            judgement.alerts.emplace_back(
                "A token other than the likeliest was chosen at temperature 0, so a penalty, bias or "
                "sampler is still active. Look at the server's flags and the model's generation config.");
        if (!greedy && any([&](const Answer&, int id) {
                return evidence.marks(id).against.fork && evidence.marks(id).against.maxDrift == 0.0;
            }))
            judgement.alerts.emplace_back(
                "One seed drew other tokens from the same logprobs, so the seed is being ignored.");
        if (any([](const Answer& answer, int) {
                const auto& entries = answer.payload->columns().entries;
                return answer.counts.draftedTokens > 0 ||
                       std::ranges::find(entries, Logprob::placeholder(), &Entry::logprob) != entries.end();
            }))
            judgement.notes.emplace_back(
                "Tokens were drafted by speculation. Where their logprobs are placeholders, they were not "
                "compared. Turn speculation off to compare every bit.");
        if (any([](const Answer& answer, int) {
                return answer.payload->ending() == "length" && answer.payload->size() == 0 &&
                       !answer.counts.generatedTokens;
            }))
            judgement.alerts.emplace_back(
                "The server counts no tokens, so answers that stopped for length could not be checked against max_tokens.");
        if (any([](const Answer& answer, int) {
                return answer.failed() && contains(lowercase(answer.error), "context");
            }))
            judgement.alerts.emplace_back(
                "A prompt and its answer do not fit the context of a slot. Shorten them, or give the "
                "server more context or fewer slots.");
    }
};

} // namespace

const Probe& preflightProbe() {
    static const PreflightProbe probe;
    return probe;
}

} // namespace neartie
