#pragma once

#include "model/study.h"

namespace neartie {

// The requests that a user brought, with their order and their overlap.

/// Whether the user gave requests that are sent byte for byte.
bool hasVerbatimRequests(const Study& study);
/// The same, or prompts of their own. Such prompts are sent one after another, in the form that the study gives them.
bool hasWorkload(const Study& study);

struct WorkloadRequest {
    PromptId prompt{};
    Turn turn;
};

/// In the order in which they begin. Empty if there is no workload.
std::vector<WorkloadRequest> requestsOf(const Study& study);

/// "POST /sleep"
std::string nameOf(const Call& call);

/// How many requests are in flight if the prompt is sent with all of its company that overlaps it.
int widthWithCompany(const Prompt& prompt);

} // namespace neartie
