#pragma once

#include "search/experimenter.h"

namespace neartie {

/// The user's limits, less what the control's server says that it cannot do.
struct ReachableLimits : Limits {
    int context = INT32_MAX; ///< The most tokens of a prompt and its answer together.
};
ReachableLimits reachableLimitsOf(Experimenter& experimenter);

/// Generated words of about this length, with answers of that one.
Shape generatedShape(Experimenter& experimenter, int promptTokens, int answerTokens, int width);

/// One round at an expensive size. Its copies are staggered, because those share the batch too, and also meet a fault
/// that needs a late arrival.
Experiment oneLargeRound(const Study& study, Purpose purpose, Shape shape, ArmId arm = ControlArm);

} // namespace neartie
