// Part of the cache probe: whether a cache that is keyed on the text alone gives a request with another image or
// adapter the first one's answer.
#pragma once

#include "observation/observation.h"
#include "probes/plan.h"

#include <vector>

namespace neartie {

/// For an image in the prompt, and for an adapter on the server: the prompt as it is, and then with the other one.
std::vector<PlannedRound> planOtherAttachments(const PlanContext& context, PromptId prompt);

/// Adds what those rounds show to the cache probe's observation.
void observeOtherAttachments(const ArmEvidence& evidence, Observation& seen);

} // namespace neartie
