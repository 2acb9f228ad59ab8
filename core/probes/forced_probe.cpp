// Given tokens, forced through the server. Nothing forks, so drift is measured at every position.
#include "probes/background.h"
#include "probes/probe.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace neartie {
namespace {

constexpr const char* ForcedUnderLoad = "under load";

class ForcedProbe : public Probe {
public:
    std::string_view name() const override { return "forced"; }
    std::string_view factor() const override { return {}; }
    bool isImpliedBy(const Study& study) const override { return !study.forcedText.empty(); }

    std::optional<std::string> obstacle(const PlanContext& context) const override {
        if (!context.capabilities.forcing)
            return "This engine cannot score given tokens over HTTP, so drift is known only up to each fork.";
        if (context.study.requestFor(context.arm).topLogprobs == 0)
            return "Forced tokens show nothing without logprobs. Set top_logprobs to 1 or more.";
        return std::nullopt;
    }

    std::vector<PlannedRound> opening(const PlanContext& context, int prompt) const override {
        return {roundOf("forced", step::ForcedAlone, 0, forcing(context, prompt)),
                roundOf("forced", step::ForcedAlone, 1, forcing(context, prompt))};
    }

    std::vector<PlannedRound> plan(const PlanContext& context, int prompt, int repetition) const override {
        const int width = widestRound(context);
        if (width == 1)
            return {};
        PlannedRound round{"forced", ForcedUnderLoad, prompt, repetition,
                           neighboursOf(context, prompt, repetition, width)};
        round.requests.insert(round.requests.begin() + (repetition + 1) % width, forcing(context, prompt));
        round.requests.back().lag = 0.05;
        return {round};
    }

    Judgement judge(ArmEvidence& evidence) const override {
        const AnswerIds loaded = evidence.answersOf(name(), ForcedUnderLoad);
        std::map<std::tuple<int, int, std::string_view>, int> alone;
        const auto placeOf = [&](int id) {
            return std::tuple<int, int, std::string_view>(evidence.recording().roundOf(id).start,
                                                          evidence.answer(id).prompt, evidence.answer(id).variant);
        };
        for (const int id : evidence.answersOf(name(), step::ForcedAlone))
            if (evidence.answer(id).whole())
                alone.try_emplace(placeOf(id), id);
        const auto baseline = [&](int id) {
            return alone.contains(placeOf(id)) ? std::optional(alone.at(placeOf(id))) : std::nullopt;
        };
        std::vector<Cell> cells = evidence.cells(name(), evidence.answersOf(name()), baseline);
        auto [witness, caveat] =
            loaded.empty() ? std::pair<Witness, std::string>(Witness::Unknown, "nothing was forced under load")
                           : witnessOverlap(evidence.cells(name(), loaded, baseline));
        Judgement judgement = judgeCells(evidence, name(), std::move(cells), witness, std::move(caveat),
                                         std::ranges::all_of(loaded, [&](int id) { return baseline(id).has_value(); }));
        if (judgement.cells.empty()) {
            judgement.findings.summary =
                "Nothing was forced: that takes a whole solo answer with token ids, or `forced.text_file`.";
            return judgement;
        }
        ForcedFindings forced;
        for (const auto& each : alone)
            measureAlone(evidence, each.second, forced);
        for (const int id : loaded)
            if (evidence.answer(id).whole() && baseline(id))
                measureLoaded(evidence, *baseline(id), id, forced);
        judgement.findings.summary += describe(forced);
        judgement.forced = forced;
        return judgement;
    }

private:
    static PlannedRequest forcing(const PlanContext& context, int prompt) {
        return {.prompt = prompt,
                .variant = "forced",
                .derive = [prompt, text = context.study.forcedText](Request& request, const Past& past) {
                    const PayloadPtr reference = text.empty() ? past.reference(prompt) : nullptr;
                    if (!text.empty())
                        request.forced = past.tokenize(text);
                    for (std::size_t position = 0;
                         reference && position < reference->size() && reference->chosen(position).id != NoId;
                         ++position)
                        request.forced.push_back(reference->chosen(position).id);
                    // A grammar cannot name the end-of-text token.
                    if (reference && reference->ending() != "length" && request.forced.size() == reference->size() &&
                        !request.forced.empty())
                        request.forced.pop_back();
                    request.settings.maxTokens = static_cast<int>(request.forced.size());
                    return !request.forced.empty();
                }};
    }

    /// Where the tokens are the arm's own, forcing must give back its solo answer's logprobs.
    static void measureAlone(const ArmEvidence& evidence, int id, ForcedFindings& forced) {
        const std::optional<int> solo = evidence.soloBeside(id);
        if (!solo || !evidence.study().forcedText.empty())
            return;
        const Comparison& against =
            evidence.comparer()(*evidence.answer(*solo).payload, *evidence.answer(id).payload, {Scope::Shared, true});
        forced.positionsAlone += against.positionsCompared;
        forced.driftAlone = std::max(forced.driftAlone, against.maxDrift);
    }

    static void measureLoaded(const ArmEvidence& evidence, int aloneId, int id, ForcedFindings& forced) {
        const Payload& alone = *evidence.answer(aloneId).payload;
        const Payload& loaded = *evidence.answer(id).payload;
        const auto likeliest = [](const Payload& payload, std::size_t position) {
            return std::ranges::max(payload.top(position), {}, [](const Entry& entry) {
                return entry.logprob.measured() ? entry.logprob.value() : -HUGE_VAL;
            });
        };
        const std::vector<std::optional<double>> drifts = driftByPosition(alone, loaded);
        for (std::size_t position = 0; position < drifts.size(); ++position) {
            if (!drifts[position] || alone.top(position).empty() || loaded.top(position).empty())
                continue;
            const auto before = static_cast<double>(forced.flips.of++);
            forced.flips.count +=
                sameToken(alone, likeliest(alone, position), loaded, likeliest(loaded, position)) ? 0 : 1;
            forced.nllChange = (forced.nllChange.value_or(0) * before - *drifts[position]) / (before + 1);
        }
    }

    static std::string describe(const ForcedFindings& forced) {
        std::string text;
        if (forced.driftAlone)
            text += fmt::format(" Alone, drift against the solo answer is {} over {}.", figure(*forced.driftAlone),
                                counted(forced.positionsAlone, "position"));
        if (forced.nllChange)
            text += fmt::format(" Under load the likeliest token flipped at {} of {}, and mean NLL changed by {}.",
                                grouped(forced.flips.count), counted(forced.flips.of, "position"),
                                figure(*forced.nllChange));
        return text;
    }
};

} // namespace

const Probe& forcedProbe() {
    static const ForcedProbe probe;
    return probe;
}

} // namespace neartie
