#include "probes/background.h"

#include "base/random.h"
#include "model/filler.h"
#include "model/variations.h"

#include <fmt/format.h>

#include <utility>

namespace neartie {

PlannedRequest backgroundRequest(Prompt content, int maxTokens) {
    return {.background = true, .edit = [content = std::move(content), maxTokens](Request& request) {
                request.prompt = content;
                request.settings.maxTokens = maxTokens;
                request.ignoreEnd = true;
            }};
}

PlannedRequest unrelatedRequest() {
    return backgroundRequest({.text = "Name a colour."}, 4);
}

std::vector<PlannedRound> afterItsCompany(const PlanContext& context, PlannedRound own, std::string_view step) {
    std::vector<PlannedRound> rounds;
    std::vector<Call> calls;
    for (const Companion& each : context.study.prompts[own.prompt].company.value_or(std::vector<Companion>())) {
        if (!each.prompt) {
            calls.push_back(context.study.workload.calls[each.call]);
        } else if (!each.at) {
            rounds.push_back(roundOfOne(own.probe, std::string(step), own.prompt, own.repetition,
                                        {.background = true, .warm = true, .prompt = each.prompt}));
            rounds.back().callsBefore = std::exchange(calls, {});
        }
    }
    own.callsBefore = std::move(calls);
    rounds.push_back(std::move(own));
    return rounds;
}

std::vector<PlannedRequest> neighboursOf(const PlanContext& context, PromptId prompt, int repetition, int width) {
    Random random(context.seed, fmt::format("neighbours {} {}", int{prompt}, repetition));
    const int maxTokens = context.maxTokens(prompt) + 2;
    std::vector<PlannedRequest> others;
    for (int index = 1; index < width; ++index) {
        const std::string words = fillerText((index == 1 ? 24 : 2) + random.below(48), random.next());
        others.push_back(backgroundRequest(index == 1 ? prefixed(context.study.prompts[prompt], words)
                                                      : Prompt{.text = words + "\nGo on."},
                                           maxTokens));
    }
    random.shuffle(others);
    return others;
}

std::vector<PlannedRequest> inOtherPeoplesStyles(std::vector<PlannedRequest> requests, int repetition) {
    // The neighbours take these styles in turn. A round of two has only one neighbour, so the first has every trait.
    enum class Style { EveryTrait, SamplesOnly, Greedy };
    for (std::size_t index = 0; index < requests.size(); ++index) {
        const auto style = static_cast<Style>(index % 3);
        const bool everyTrait = style == Style::EveryTrait;
        // Engines sample seeded and unseeded requests on different paths, so a lone neighbour sometimes goes without a
        // seed.
        const bool seeded = everyTrait && (requests.size() > 1 || repetition % 4 != 3);
        requests[index].edit = [=, base = std::move(requests[index].edit)](Request& request) {
            base(request);
            if (style == Style::Greedy)
                return;
            request.settings.temperature = 0.7;
            request.settings.seed = seeded ? std::optional<std::int64_t>(1234 + repetition) : std::nullopt;
            request.settings.topLogprobs = everyTrait ? 0 : request.settings.topLogprobs;
            request.settings.maxTokens += everyTrait ? 0 : 1;
            request.samplers = everyTrait ? Samplers::Mild : Samplers::ServerDefaults;
            request.otherLora = everyTrait;
        };
    }
    return requests;
}

std::optional<Obstacle> needsWideRound(const PlanContext& context) {
    return context.widestRound() > 1 ? std::nullopt : std::optional(Obstacle::NoWideRound);
}

} // namespace neartie
