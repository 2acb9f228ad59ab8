#include "bench/plain_script.h"
#include "bench/synthetic.h"

#include "base/clock.h"

#include <benchmark/benchmark.h>

#include <fstream>
#include <limits>

#include <malloc.h>

namespace neartie::bench {
namespace {

struct Opening {
    double seconds = std::numeric_limits<double>::infinity();
    double peakMiB = 0;
    double sizeOverRaw = 0;
};

/// `neartie show --json`, as a process of its own, at its best of three.
Opening openSynthetic(int answers, int tokens) {
    const TemporaryFolder folder;
    const std::size_t raw = writeSyntheticRecording(folder / "r", answers, tokens);
    Opening opening{.sizeOverRaw = static_cast<double>(file_size(folder / "r")) / static_cast<double>(raw)};
    // A child's peak memory begins at its parent's, so that is brought down first.
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5";
    for (int pass = 0; pass < 3; ++pass) {
        const Clock::time_point began = Clock::now();
        const test::Program::Result shown = test::neartie(folder.path(), "show r --json");
        if (shown.status != 1)
            throw std::runtime_error("neartie show did not find the difference: " + shown.err);
        opening.seconds = std::min(opening.seconds, secondsSince(began));
        opening.peakMiB = shown.peakMiB;
    }
    return opening;
}

void openToFindings(benchmark::State& state) {
    for ([[maybe_unused]] const auto pass : state) {
        const Opening fewer = openSynthetic(100, 1000);
        const Opening shorter = openSynthetic(1000, 100);
        const Opening full = openSynthetic(1000, 1000);
        const TemporaryFolder folder;
        std::ofstream replies(folder / "replies");
        for (int serial = 0; serial < 1000; ++serial)
            replies << syntheticReply(serial, 1000) << "\n";
        replies.close();
        state.SetIterationTime(full.seconds);
        state.counters["script / neartie"] = secondsOfScript(folder.path(), {"read", "replies"}) / full.seconds;
        state.counters["peak MiB"] = full.peakMiB;
        state.counters["size / raw"] = full.sizeOverRaw;
        state.counters["10x answers"] = full.seconds / fewer.seconds;
        state.counters["10x tokens"] = full.seconds / shorter.seconds;
    }
}

BENCHMARK(openToFindings)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace neartie::bench
