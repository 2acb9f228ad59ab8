#pragma once

#include "probes/plan.h"

namespace neartie {

/// The whole workload once, as a round for each group. `step` says how: step::InOrder, step::OneAtATime or
/// step::UnderLoad, which sends the widest of the context's widths. Requests beyond `mostRequests` are left out.
std::vector<PlannedRound> planWorkload(const PlanContext& context, std::string_view step, int repetition,
                                       std::size_t mostRequests = SIZE_MAX);

} // namespace neartie
