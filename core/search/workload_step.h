#pragma once

#include "search/experimenter.h"

namespace neartie {

/// Sends the user's workload as it is: in its order, again, one request at a time if some overlap, and under load. If
/// the first pass would take more than `share` of the step's time, the rest of the workload is left out of them all.
/// False if a pass over what remained could not be finished.
bool sendWorkloadAsItIs(Experimenter& experimenter, Purpose purpose, ArmId arm, double share);

/// The first few of the user's prompts whose answers changed there, in the workload's order.
std::vector<PromptId> promptsThatChanged(Experimenter& experimenter);

/// The prompt with the requests that came before it and beside it when its answer changed. Empty if there were none,
/// or only copies of itself.
std::optional<PromptId> withCompanyOfChange(Experimenter& experimenter, PromptId prompt);

} // namespace neartie
