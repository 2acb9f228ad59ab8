#pragma once

#include "observation/observation.h"
#include "probes/plan.h"

namespace neartie {

/// Why the arm cannot score given tokens.
std::optional<Obstacle> obstacleToForcing(const PlanContext& context);

/// As many of the answer's tokens as can be forced. It may be null.
std::vector<int> idsToForce(const PayloadPtr& answer);

/// Forces the study's text or, if it has none, the control's first solo answer.
PlannedRequest forcing(const PlanContext& context, PromptId prompt, std::string variant);

} // namespace neartie
