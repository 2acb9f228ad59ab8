#include "probes/forcing.h"

namespace neartie {

std::optional<Obstacle> obstacleToForcing(const PlanContext& context) {
    if (!context.capabilities.forcing)
        return Obstacle::CannotForce;
    return context.request().topLogprobs > 0 ? std::nullopt : std::optional(Obstacle::NoLogprobs);
}

std::vector<int> idsToForce(const PayloadPtr& answer) {
    std::vector<int> ids;
    while (answer && ids.size() < answer->size() && answer->chosen(ids.size()).id != NoId)
        ids.push_back(answer->chosen(ids.size()).id);
    // A grammar cannot name the end-of-text token.
    if (!ids.empty() && ids.size() == answer->size() && answer->ending() != "length")
        ids.pop_back();
    return ids;
}

PlannedRequest forcing(const PlanContext& context, PromptId prompt, std::string variant) {
    return {
        .variant = std::move(variant),
        .editFromEarlier = [prompt, text = context.study.forcedText](Request& request, const EarlierAnswers& earlier) {
            request.forced = text.empty() ? idsToForce(earlier.reference(prompt)) : earlier.tokenize(text);
            request.settings.maxTokens = static_cast<int>(request.forced.size());
            return !request.forced.empty();
        }};
}

} // namespace neartie
