// How often the analysis names a wrong cause. docs/method.md has the figures.
#include "support/simulation.h"

#include <benchmark/benchmark.h>

namespace neartie::test {
namespace {

void simulation(benchmark::State& state, SimulatedServer kind) {
    SimulationResult result;
    while (state.KeepRunning())
        result = simulateRuns(kind, 1000, 2026);
    state.counters["differs"] = result.differs;
    state.counters["wrong_cause"] = result.wrongCause;
    state.counters["right_cause"] = result.rightCause;
    state.counters["right_cause_or_suspect"] = result.rightCauseOrSuspect;
}

BENCHMARK_CAPTURE(simulation, clean, SimulatedServer::Clean)->Iterations(1);
BENCHMARK_CAPTURE(simulation, noisy, SimulatedServer::Noisy)->Iterations(1);
BENCHMARK_CAPTURE(simulation, rareFault, SimulatedServer::RareFault)->Iterations(1);
BENCHMARK_CAPTURE(simulation, lastingChange, SimulatedServer::LastingChange)->Iterations(1);
BENCHMARK_CAPTURE(simulation, clock, SimulatedServer::Clock)->Iterations(1);
BENCHMARK_CAPTURE(simulation, unnamedReplicas, SimulatedServer::UnnamedReplicas)->Iterations(1);
BENCHMARK_CAPTURE(simulation, namedReplicas, SimulatedServer::NamedReplicas)->Iterations(1);
BENCHMARK_CAPTURE(simulation, widthFault, SimulatedServer::WidthFault)->Iterations(1);

} // namespace
} // namespace neartie::test
