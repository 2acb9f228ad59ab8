// Whole runs without a server: the real plan and the real analysis, with answers from a model of a fault.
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
};

/// Half of the runs are of the size of `neartie check`, and half have three starts, two prompts and widths up to 8.
SimulationResult simulateRuns(SimulatedServer kind, int runs, std::uint64_t seed);

} // namespace neartie::test
