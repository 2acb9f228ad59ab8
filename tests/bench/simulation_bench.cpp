// How often the analysis names a wrong cause. docs/method.md has the figures.
#include "support/simulation.h"

#include <benchmark/benchmark.h>

#include <array>

namespace neartie::test {
namespace {

constexpr std::array ServerNames{
    "clean", "noisy", "rare fault", "lasting change", "clock", "unnamed replicas", "named replicas", "width fault"};

void simulation(benchmark::State& state, SimulatedMethod method, int runs) {
    SimulationResult result;
    while (state.KeepRunning())
        result = simulateRuns(static_cast<SimulatedServer>(state.range()), runs, 2026, method);
    state.SetLabel(ServerNames.at(state.range()));
    state.counters["differs"] = result.differs;
    state.counters["wrong_cause"] = result.wrongCause;
    state.counters["right_cause"] = result.rightCause;
    state.counters["right_cause_or_suspect"] = result.rightCauseOrSuspect;
    if (method == SimulatedMethod::Investigation) {
        state.counters["false_threshold"] = result.falseThreshold;
        state.counters["false_cure"] = result.falseCure;
        state.counters["any_false_claim"] = result.anyFalseClaim;
    }
}

BENCHMARK_CAPTURE(simulation, fixedPlan, SimulatedMethod::FixedPlan, 1000)
    ->DenseRange(0, ServerNames.size() - 1)
    ->Iterations(1);
BENCHMARK_CAPTURE(simulation, investigation, SimulatedMethod::Investigation, 200)
    ->DenseRange(0, ServerNames.size() - 1)
    ->Iterations(1);

} // namespace
} // namespace neartie::test
