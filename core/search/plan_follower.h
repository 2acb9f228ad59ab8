#pragma once

#include "base/clock.h"
#include "runner/runner.h"

namespace neartie {

struct JobEnd {
    bool preempted = false;
    std::size_t progress = 0; ///< Any count that rises as work gets done.
};
/// Runs a job, and submits it again if Slurm pre-empted it, but at most three times in a row without progress.
void resubmitIfPreempted(const std::function<JobEnd()>& job);

/// Works through what the recording still lacks of the study's fixed plan, and says how that ended. Repetitions that
/// would not fit into the budget are left out.
Status followPlan(Runner& runner, std::optional<Seconds> budget, RunObserver& observer, const std::stop_token& stop);

} // namespace neartie
