#include "probes/background.h"

#include "base/random.h"
#include "model/filler.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {

PlannedRequest backgroundRequest(int prompt, Prompt content, int maxTokens) {
    return {.prompt = prompt, .background = true, .shape = [content = std::move(content), maxTokens](Request& request) {
                request.prompt = content;
                request.settings.maxTokens = maxTokens;
                request.ignoreEnd = true;
            }};
}

std::vector<PlannedRequest> neighboursOf(const PlanContext& context, int prompt, int repetition, int width) {
    Random random(context.seed, fmt::format("neighbours {} {}", prompt, repetition));
    const int maxTokens = context.study.requestFor(context.arm).maxTokens + 2;
    std::vector<PlannedRequest> others;
    for (int index = 1; index < width; ++index) {
        const std::string words = fillerText((index == 1 ? 24 : 2) + random.below(48), random.next());
        others.push_back(backgroundRequest(
            prompt, index == 1 ? prefixed(context.study.prompts[prompt], words) : Prompt{.text = words + "\nGo on."},
            maxTokens));
    }
    random.shuffle(others);
    return others;
}

PlannedRound roundOf(std::string probe, std::string step, int repetition, PlannedRequest request) {
    return {std::move(probe), std::move(step), request.prompt, repetition, {std::move(request)}};
}

std::optional<std::string> needsText(const PlanContext& context) {
    if (context.study.decides())
        return "This probe is for servers that generate text. Remove it from `probes`.";
    return std::nullopt;
}

int widestRound(const PlanContext& context) {
    const std::vector<int>& widths = context.study.widthsFor(context.arm);
    return widths.empty() ? 1 : std::ranges::max(widths);
}

} // namespace neartie
