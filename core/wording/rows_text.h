// What is said of saved runs, and of two sets of logprobs for the same tokens.
#pragma once

#include "analysis/saved_runs.h"

namespace neartie {

/// "2 of 4 rows differ. 1 came from a cache ..."
std::string describe(const RowCounts& rows);
std::string describe(const ScoreChange& score);

std::string describe(const LogprobMismatch& mismatch);

/// One framework's own measure of a mismatch. They are not interchangeable.
struct FrameworkMetric {
    RlFramework framework;
    const char* frameworkName;
    const char* name;    ///< As that framework logs it.
    const char* meaning; ///< Of d, the trainer's logprob less the rollout's.
    double value;
    std::optional<double> limit; ///< Below which that framework calls a run healthy.
};
std::vector<FrameworkMetric> metricsOf(const LogprobMismatch& mismatch);

/// The metrics of the framework that wrote the dump, against its limits. Empty for a rescoring.
std::string describeOwnMetrics(const LogprobMismatch& mismatch, const SavedOrigin& origin);

} // namespace neartie
