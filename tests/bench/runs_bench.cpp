// How the time and memory of comparing two evaluation runs grow with their rows. docs/speed.md has the figures.
#include "base/clock.h"
#include "support/program.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

namespace neartie::bench {
namespace {

/// lm-eval's samples. In the second run, one row in ten has another answer.
void writeRuns(const Path& folder, int rows) {
    for (const bool second : {false, true}) {
        std::string lines;
        for (int row = 0; row < rows; ++row) {
            const bool wrong = second && row % 10 == 0;
            lines += fmt::format(
                R"({{"doc_id": {0}, "target": "{0}", "arguments": {{"gen_args_0": {{"arg_0": "Q: What follows {0}?", "arg_1": {{}}}}}}, )"
                R"("resps": [["{1:.<200} It is {2}"]], "filter": "none", "metrics": ["acc"], "acc": {3}}})"
                "\n",
                row, "Let us see", row + (wrong ? 1 : 0), wrong ? 0 : 1);
        }
        writeFile(folder / (second ? "b.jsonl" : "a.jsonl"), lines, Overwrite::Yes);
    }
}

void tenTimesTheRows(benchmark::State& state) {
    const TemporaryFolder folder;
    const auto measure = [&](int rows) {
        writeRuns(folder.path(), rows);
        const Clock::time_point began = Clock::now();
        const test::Program::Result result = test::neartie(folder.path(), "diff a.jsonl b.jsonl");
        if (result.status != 1)
            state.SkipWithError(result.err.c_str());
        return std::pair(secondsSince(began), result.peakMiB);
    };
    while (state.KeepRunning()) {
        const auto [fewSeconds, fewMiB] = measure(10'000);
        const auto [manySeconds, manyMiB] = measure(100'000);
        state.counters["seconds"] = manySeconds;
        state.counters["MiB"] = manyMiB;
        state.counters["time ratio"] = manySeconds / fewSeconds;
        state.counters["memory ratio"] = manyMiB / fewMiB;
    }
}

BENCHMARK(tenTimesTheRows)->Iterations(1);

/// Replies to one request, one a line. One in ten has a text of its own.
void tenTimesTheReplies(benchmark::State& state) {
    const TemporaryFolder folder;
    const auto secondsFor = [&](int replies) {
        std::string lines;
        for (int number = 0; number < replies; ++number)
            lines += fmt::format(
                R"({{"id": "r{}", "choices": [{{"message": {{"content": "{:.<200} {}"}}, "finish_reason": "stop"}}]}})"
                "\n",
                number, "Let us see", number % 10 == 0 ? number : 0);
        writeFile(folder / "replies.jsonl", lines, Overwrite::Yes);
        const Clock::time_point began = Clock::now();
        if (test::neartie(folder.path(), "diff replies.jsonl").status != 1)
            state.SkipWithError("The replies were not found to differ.");
        return secondsSince(began);
    };
    while (state.KeepRunning()) {
        const double few = secondsFor(5'000);
        state.counters["seconds"] = secondsFor(50'000);
        state.counters["time ratio"] = state.counters["seconds"] / few;
    }
}
BENCHMARK(tenTimesTheReplies)->Iterations(1);

void planOfManyPrompts(benchmark::State& state) {
    const TemporaryFolder folder;
    std::string lines;
    for (int number = 0; number < 100'000; ++number)
        lines += fmt::format("What is the number that follows {}?\n", number);
    writeFile(folder / "prompts.txt", lines);
    writeFile(folder / "study.toml", "prompt_file = 'prompts.txt'\n[[arm]]\ncommand = 'neartie-lab --port {port}'\n");
    while (state.KeepRunning()) {
        const test::Program::Result result = test::neartie(folder.path(), "run study.toml --dry-run");
        if (result.status != 0)
            state.SkipWithError(result.err.c_str());
        state.counters["MiB"] = result.peakMiB;
    }
}
BENCHMARK(planOfManyPrompts)->Iterations(1);

} // namespace
} // namespace neartie::bench
