#include "model/workload.h"

#include <algorithm>

namespace neartie {

bool hasVerbatimRequests(const Study& study) {
    return std::ranges::any_of(study.prompts,
                               [](const Prompt& each) { return !each.wasAdded() && !each.turns.empty(); });
}

bool hasWorkload(const Study& study) {
    static const std::vector<Prompt> builtIn = [] {
        std::vector<Prompt> prompts = defaultPrompts();
        prompts.push_back(defaultDecision());
        return prompts;
    }();
    return std::ranges::any_of(study.prompts, [](const Prompt& each) {
        return !each.wasAdded() && (!each.turns.empty() || std::ranges::count(builtIn, each.text, &Prompt::text) == 0);
    });
}

std::vector<WorkloadRequest> requestsOf(const Study& study) {
    std::vector<WorkloadRequest> requests;
    const bool isPromptSet = !hasVerbatimRequests(study) && hasWorkload(study);
    for (const PromptId id : study.givenPrompts())
        for (const Turn& turn : isPromptSet ? std::vector{Turn{id, id}} : study.prompts[id].turns)
            requests.push_back({id, turn});
    std::ranges::sort(requests, {}, [](const WorkloadRequest& each) {
        return std::tuple(each.turn.group, each.turn.at, each.turn.number);
    });
    return requests;
}

std::string nameOf(const Call& call) {
    return (call.body ? "POST " : "GET ") + call.route.substr(0, call.route.find('?'));
}

int widthWithCompany(const Prompt& prompt) {
    const auto overlaps = [](const Companion& each) { return each.at.has_value(); };
    return 1 + (prompt.company ? static_cast<int>(std::ranges::count_if(*prompt.company, overlaps)) : 0);
}

} // namespace neartie
