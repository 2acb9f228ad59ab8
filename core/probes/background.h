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

/// A short request that shares no prefix with any prompt.
PlannedRequest unrelatedRequest();

/// The rounds of a prompt's company that come before it, as rounds of this probe, and then `own`.
std::vector<PlannedRound> afterItsCompany(const PlanContext& context, PlannedRound own, std::string_view step);

/// `width` - 1 requests of unequal lengths that outlast the prompt's answer. One is longer than the prompt.
std::vector<PlannedRequest> neighboursOf(const PlanContext& context, PromptId prompt, int repetition, int width);

/// The same requests as other people would send them. They sample, use seeds and penalties, skip logprobs, and name
/// another adapter where the server has one. A server may take another path for the whole batch if one request does so.
std::vector<PlannedRequest> inOtherPeoplesStyles(std::vector<PlannedRequest> requests, int repetition);

/// The obstacle of a probe that needs several requests in one round.
std::optional<Obstacle> needsWideRound(const PlanContext& context);

} // namespace neartie
