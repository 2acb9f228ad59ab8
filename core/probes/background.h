#pragma once

#include "probes/plan.h"
#include "model/variations.h"

#include <cstddef>

namespace neartie {

/// Other traffic: a request for this prompt, which is compared with nothing. It runs to `maxTokens` where the engine
/// can be told to, so that it does not leave the batch early.
PlannedRequest backgroundRequest(int prompt, Prompt content, int maxTokens);

/// `width` - 1 requests of unequal lengths that outlast the prompt's answer. One is longer than the prompt.
std::vector<PlannedRequest> neighboursOf(const PlanContext& context, int prompt, int repetition, int width);

PlannedRound roundOf(std::string probe, std::string step, int repetition, PlannedRequest request);
/// The obstacle of a probe that sends generated text.
std::optional<std::string> needsText(const PlanContext& context);
int widestRound(const PlanContext& context);

} // namespace neartie
