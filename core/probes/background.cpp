#include "probes/background.h"

#include "base/random.h"
#include "model/filler.h"
#include "model/variations.h"

#include <fmt/format.h>

namespace neartie {

PlannedRequest backgroundRequest(Prompt content, int maxTokens) {
    return {.background = true, .shape = [content = std::move(content), maxTokens](Request& request) {
                request.prompt = content;
                request.settings.maxTokens = maxTokens;
                request.ignoreEnd = true;
            }};
}

std::vector<PlannedRequest> neighboursOf(const PlanContext& context, PromptId prompt, int repetition, int width) {
    Random random(context.seed, fmt::format("neighbours {} {}", int{prompt}, repetition));
    const int maxTokens = context.request().maxTokens + 2;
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

std::optional<Obstacle> needsWideRound(const PlanContext& context) {
    return context.widestRound() > 1 ? std::nullopt : std::optional(Obstacle::NoWideRound);
}

} // namespace neartie
