// Other traffic, which probes send to create a condition.
#pragma once

#include "observation/observation.h"
#include "probes/plan.h"

#include <optional>
#include <vector>

namespace neartie {

/// A request whose answer is compared with nothing. It runs to `maxTokens` where the engine can be told to, so that it
/// does not leave the batch early.
PlannedRequest backgroundRequest(Prompt content, int maxTokens);

/// `width` - 1 requests of unequal lengths that outlast the prompt's answer. One is longer than the prompt.
std::vector<PlannedRequest> neighboursOf(const PlanContext& context, PromptId prompt, int repetition, int width);

/// The obstacle of a probe that needs several requests in one round.
std::optional<Obstacle> needsWideRound(const PlanContext& context);

} // namespace neartie
