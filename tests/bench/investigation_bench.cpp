// What an investigation of the lab costs in generated tokens, and how closely it places a threshold.
// docs/speed.md has the figures.
#include "analysis/spending.h"
#include "base/random.h"
#include "search/investigate.h"
#include "support/measure.h"
#include "wording/investigation_text.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace neartie::bench {
namespace {

using test::Measured;

constexpr const char* CleanLab = "--batch-invariant";

Study wideLab(const std::string& flags) {
    return test::defaultStudyOfLab("--slots 64 --step-ms 1 " + flags);
}

Study investigated(const std::string& flags) {
    return studyToInvestigate(wideLab(flags), std::nullopt);
}

double tokensOfFixedStudy() {
    static const auto tokens = spendingOf(Measured(wideLab(CleanLab)).recording, ControlArm).generatedTokens;
    return static_cast<double>(tokens);
}

void countTokens(benchmark::State& state, std::int64_t tokens) {
    state.counters["tokens"] = static_cast<double>(tokens);
    state.counters["fixed study"] = tokensOfFixedStudy();
    state.counters["tokens / fixed"] = static_cast<double>(tokens) / tokensOfFixedStudy();
}

void investigationToCause(benchmark::State& state, const char* flags, const char* cause) {
    while (state.KeepRunning()) {
        const Measured run(investigated(flags), test::investigating());
        if (run.arm().causes != std::vector<std::string>{cause})
            return state.SkipWithError(run.text.headline.c_str());
        countTokens(state, tokensToCause(run.recording, ControlArm, run.arm()).value());
        state.counters["with case and cure"] = static_cast<double>(run.tokensOfAllArms());
    }
}

void investigationOfCleanServer(benchmark::State& state) {
    while (state.KeepRunning()) {
        const Measured run(investigated(CleanLab), test::investigating());
        if (run.findings.verdict != Verdict::NoDifferenceSeen ||
            !describeLimits(run.recording.study, run.findings).empty())
            return state.SkipWithError(test::verdictOf(run.text).c_str());
        countTokens(state, run.tokensOfAllArms());
        state.counters["answers"] = static_cast<double>(run.arm().answers);
    }
}

/// Of every four runs, three plant one threshold each, at random, and the fourth plants all three.
void investigationOfThresholds(benchmark::State& state) {
    Random random(2026, std::to_string(state.range()));
    const auto width = static_cast<std::int64_t>(3 + random.below(62));
    const auto prompt = static_cast<std::int64_t>(100 + random.below(3901));
    const auto position = static_cast<std::int64_t>(10 + random.below(491));
    const auto plants = [&](int which) { return state.range() % 4 == which || state.range() % 4 == 3; };
    const std::string flags = fmt::format("--fault-from-width {} --fault-from-prompt {} --fault-from-position {}",
                                          plants(0) ? width : 2, plants(1) ? prompt : 0, plants(2) ? position : 0);
    state.SetLabel(flags);
    while (state.KeepRunning()) {
        const Measured run(investigated(flags), test::investigating());
        const std::vector<MinimalCase>& cases = run.findings.investigation.value().cases;
        if (cases.size() != 1 || cases.front().cause != probe::Width)
            return state.SkipWithError((flags + ": " + run.text.headline).c_str());
        const auto error = [](bool planted, std::int64_t truth, std::int64_t found) {
            return planted      ? std::abs(static_cast<double>(found - truth)) / static_cast<double>(truth)
                   : found != 0 ? 1.0
                                : 0.0;
        };
        const MinimalCase& found = cases.front();
        state.counters["width error"] = error(plants(0), width, found.width.value_or(Threshold()).from);
        state.counters["prompt error"] = error(plants(1), prompt, found.prompt.value_or(Threshold()).from);
        state.counters["position error"] =
            error(plants(2), position, static_cast<std::int64_t>(found.fromPosition.value_or(0)));
        state.counters["tokens"] = static_cast<double>(run.tokensOfAllArms());
    }
}

void investigationOfRareFault(benchmark::State& state) {
    while (state.KeepRunning()) {
        const Measured run(investigated(fmt::format("{} --fault-every 70 --fault-phase {}", CleanLab, state.range())),
                           test::investigating());
        state.SetLabel(run.text.headline);
        state.counters["found"] = run.findings.verdict == Verdict::Differs ? 1 : 0;
        state.counters["named repeat"] = run.arm().causes == std::vector<std::string>{probe::Repeat} ? 1 : 0;
        state.counters["tokens"] = static_cast<double>(run.tokensOfAllArms());
    }
}

BENCHMARK_CAPTURE(investigationToCause, width, "", probe::Width)->Iterations(1);
BENCHMARK_CAPTURE(investigationToCause, staggered, "--fault-from-lag 3", probe::Width)->Iterations(1);
BENCHMARK_CAPTURE(investigationToCause, cache, "--batch-invariant --cache-f16", probe::Cache)->Iterations(1);
BENCHMARK(investigationOfCleanServer)->Iterations(1);
BENCHMARK(investigationOfThresholds)->DenseRange(0, 11)->Iterations(1);
BENCHMARK(investigationOfRareFault)->DenseRange(3, 69, 22)->Iterations(1);

} // namespace
} // namespace neartie::bench
