#include "bench/synthetic.h"

#include "support/program.h"

#include <benchmark/benchmark.h>

namespace neartie::bench {
namespace {

/// `neartie show --json` in a process of its own, so that its memory can be told apart.
void openToFindings(benchmark::State& state) {
    const TemporaryFolder folder;
    const std::size_t raw =
        writeSyntheticRecording(folder / "r", static_cast<int>(state.range(0)), static_cast<int>(state.range(1)));
    for ([[maybe_unused]] const auto pass : state) {
        const test::Program::Result shown = test::neartie(folder.path(), "show r --json");
        if (shown.status != 1)
            state.SkipWithError("neartie show did not find the difference");
        state.counters["peak MiB"] = shown.peakMiB;
    }
    state.counters["size / raw"] = static_cast<double>(file_size(folder / "r")) / static_cast<double>(raw);
}

BENCHMARK(openToFindings)->Args({1000, 1000})->Iterations(5)->UseRealTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace neartie::bench
