#include "probes/company.h"

#include "base/random.h"
#include "study/filler.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {

PlannedRequest companyRequest(int prompt, Prompt content, int maxTokens) {
    return {.prompt = prompt, .company = true, .shape = [content = std::move(content), maxTokens](Request& request) {
                request.prompt = content;
                request.settings.maxTokens = maxTokens;
                request.ignoreEnd = true;
            }};
}

Prompt prefixed(Prompt prompt, const std::string& words) {
    prompt.body.clear();
    if (prompt.messages.empty()) {
        prompt.text = words + "\n\n" + prompt.text;
        return prompt;
    }
    Json messages = parseJson(prompt.messages);
    Json& content = messages[0]["content"];
    if (content.is_array())
        content.insert(content.begin(), Json{{"type", "text"}, {"text", words}});
    else
        content = words + "\n\n" + textOf(content);
    prompt.messages = dumpJson(messages);
    return prompt;
}

std::vector<PlannedRequest> neighboursOf(const PlanContext& context, int prompt, int repetition, int width) {
    Random random(context.seed, fmt::format("neighbours {} {}", prompt, repetition));
    const int maxTokens = context.study.requestFor(context.arm).maxTokens + 2;
    std::vector<PlannedRequest> others;
    for (int index = 1; index < width; ++index) {
        const std::string words = fillerText((index == 1 ? 24 : 2) + random.below(48), random.next());
        others.push_back(companyRequest(
            prompt, index == 1 ? prefixed(context.study.prompts[prompt], words) : Prompt{.text = words + "\nGo on."},
            maxTokens));
    }
    random.shuffle(others);
    return others;
}

PlannedRound roundOf(std::string probe, std::string step, int repetition, PlannedRequest request) {
    return {std::move(probe), std::move(step), request.prompt, repetition, {std::move(request)}};
}

int widestRound(const PlanContext& context) {
    return std::ranges::max(context.study.widthsFor(context.arm));
}

} // namespace neartie
