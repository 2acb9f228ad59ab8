// Whole runs without a server: the real plan or search and the real analysis, with answers from a model of a fault.
#pragma once

#include "analysis/findings.h"

#include <cstdint>

namespace neartie::test {

enum class SimulatedServer {
    Clean,
    Noisy,           ///< Every answer drifts, and some fork. Half of these servers have only a few dozen states.
    RareFault,       ///< One request in 5 to 100 moves: every nth, or at random; always alike, or each in its own way.
    LastingChange,   ///< Every answer changes for good at some request.
    Clock,           ///< Every answer changes for good every 3 to 60 requests.
    UnnamedReplicas, ///< Two, in turn or at random, with a share of 10% to 50% for the second.
    NamedReplicas,
    WidthFault, ///< A true cause, in 50% to 100% of the copies of wide rounds.
};

struct SimulationResult {
    int runs = 0;
    int differs = 0;
    int wrongCause = 0; ///< Runs that name any cause that the server does not have.
    int rightCause = 0;
    int rightCauseOrSuspect = 0;
    // No simulated fault has a threshold or a cure.
    int falseThreshold = 0;
    int falseCure = 0;
    int anyFalseClaim = 0; ///< A wrong cause, or either of those.
};

enum class SimulatedMethod { FixedPlan, Investigation };

/// Half of the runs are of the size of `neartie check`, and half have three starts, two prompts and widths up to 8.
/// Investigated, the first are a URL and the others a command, each with its default limits.
SimulationResult simulateRuns(SimulatedServer kind, int runs, std::uint64_t seed,
                              SimulatedMethod method = SimulatedMethod::FixedPlan);

} // namespace neartie::test
