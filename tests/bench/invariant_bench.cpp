// The invariant kernels beside the stock server, on the AVX2 build.

#include "model/command_line.h"
#include "model/variations.h"
#include "support/llama_client.h"
#include "support/measure.h"
#include "support/program.h"

#include <benchmark/benchmark.h>

#include <future>
#include <mutex>

namespace neartie::bench {
namespace {

using test::LlamaClient;
using test::tokenIds;

/// Empty, with the benchmark skipped, if the build is missing.
std::optional<Arm> avx2Server(benchmark::State& state, const std::string& weights, std::int64_t threads) {
    const char* program = std::getenv("NEARTIE_AVX2_LLAMA_SERVER");
    const char* models = std::getenv("NEARTIE_MODELS");
    if (program == nullptr || models == nullptr) {
        state.SkipWithError("SKIPPED: ./run engines builds the server that this needs");
        return std::nullopt;
    }
    return Arm{.name = "stock",
               .command = {program, "-m", Path(models) / ("smollm2-135m-" + weights + ".gguf"), "--port", "{port}",
                           "-c", "8192", "-t", std::to_string(threads)}};
}

Arm changed(const Arm& arm, const std::string& switches) {
    Arm other = withSwitches(arm, splitCommand(switches));
    other.name = switches;
    return other;
}

/// The seconds until so many clients have each done their work.
double secondsOfClients(unsigned clients, const std::function<void(unsigned client)>& work) {
    const Clock::time_point began = Clock::now();
    std::vector<std::future<void>> running;
    running.reserve(clients);
    for (unsigned client = 0; client < clients; ++client)
        running.push_back(std::async(std::launch::async, work, client));
    for (auto& each : running)
        each.get();
    return secondsSince(began);
}

/// The servers take turns, so that only one computes at a time.
double medianRatio(const LlamaClient& server, const LlamaClient& stock, unsigned pairs,
                   const std::function<double(const LlamaClient&, unsigned pair)>& timeOf) {
    std::vector<double> ratios;
    for (unsigned pair = 0; pair < pairs; ++pair) {
        const double own = timeOf(server, pair);
        ratios.push_back(own / timeOf(stock, pair));
    }
    std::ranges::sort(ratios);
    return ratios[pairs / 2];
}

void invariantSpeed(benchmark::State& state, const std::string& weights) {
    const std::optional<Arm> arm = avx2Server(state, weights, state.range(0));
    if (!arm)
        return;
    const LlamaClient stock(*arm), invariant(changed(*arm, InvariantSwitch));
    const auto timing = [](const char* key, int promptTokens, int tokens, bool cached) {
        return [=](const LlamaClient& server, unsigned /*pair*/) -> double {
            return server.complete(tokenIds(promptTokens, 1), tokens, {{"cache_prompt", cached}})["timings"][key];
        };
    };
    for ([[maybe_unused]] const auto pass : state) {
        state.counters["decode"] = medianRatio(invariant, stock, 7, timing("predicted_ms", 16, 48, true));
        state.counters["width 4"] = medianRatio(invariant, stock, 5, [](const LlamaClient& server, unsigned /*pair*/) {
            return secondsOfClients(4, [&](unsigned client) { server.complete(tokenIds(2, client), 32); });
        });
        state.counters["read 1,000"] = medianRatio(invariant, stock, 3, timing("prompt_ms", 1000, 1, false));
        state.counters["decode at 4,000"] = medianRatio(invariant, stock, 5, timing("predicted_ms", 4000, 16, true));
    }
}

/// Four users have four turns each. A turn adds 100 tokens to the conversation, and gets 32.
void invariantConversations(benchmark::State& state) {
    const std::optional<Arm> arm = avx2Server(state, "q4_k_m", 2);
    if (!arm)
        return;
    const auto converse = [](const LlamaClient& server, unsigned pair) {
        return secondsOfClients(4, [&](unsigned user) {
            Json history = Json::array();
            for (unsigned turn = 0; turn < 4; ++turn) {
                std::ranges::copy(tokenIds(100, (pair * 4 + user) * 4 + turn), std::back_inserter(history));
                const Json reply = server.complete(history, 32, {{"return_tokens", true}});
                std::ranges::copy(reply.at("tokens"), std::back_inserter(history));
            }
        });
    };
    for ([[maybe_unused]] const auto pass : state)
        for (const char* switches : {InvariantSwitch, "-np 1 --no-cache-prompt"})
            state.counters[switches] =
                medianRatio(LlamaClient(changed(*arm, switches)), LlamaClient(*arm), 3, converse);
}

/// Counts the distinct outputs, to the bit, and the distinct texts.
void invariantThousand(benchmark::State& state) {
    const std::optional<Arm> stock = avx2Server(state, "q4_k_m", 2);
    if (!stock)
        return;
    for ([[maybe_unused]] const auto pass : state) {
        for (const Arm& arm : {*stock, changed(*stock, InvariantSwitch)}) {
            const LlamaClient server(arm);
            std::mutex mutex;
            std::set<std::string> outputs, texts;
            server.amongNeighbours(1000, 24, [&] {
                const Json reply = server.complete("Tell me about Richard Feynman", 12, {{"n_probs", 1}});
                const std::scoped_lock lock(mutex);
                outputs.insert(reply.at("completion_probabilities").dump());
                texts.insert(reply.at("content"));
            });
            state.counters[arm.name + ": outputs"] = static_cast<double>(outputs.size());
            state.counters[arm.name + ": texts"] = static_cast<double>(texts.size());
        }
    }
}

/// The mean KL of each server from a reference that has the same weights, and its cache, in float32.
void invariantAccuracy(benchmark::State& state) {
    const std::optional<Arm> stock = avx2Server(state, "q4_k_m", 2);
    if (!stock)
        return;
    const TemporaryFolder folder;
    Arm reference = changed(*stock, "-fa off -ctk f32 -ctv f32");
    reference.command[2] = folder / "f32.gguf";
    test::Program(folder.path(), {Path(stock->command[0]).replace_filename("llama-quantize"), "--allow-requantize",
                                  stock->command[2], reference.command[2], "F32"})
        .wait();
    Study study = test::quickStudy(reference);
    study.arms.insert(study.arms.end(), {*stock, changed(*stock, InvariantSwitch)});
    study.probes = {probe::Quality};
    study.rounds = 1;
    study.prompts = defaultPrompts();
    study.request.maxTokens = 64;
    for ([[maybe_unused]] const auto pass : state) {
        const test::Measured run(study);
        for (const ArmComparison& each : run.findings.comparisons)
            state.counters[study.arms[each.arm].name] =
                each.quality.value_or(Quality()).shift.value_or(Shift()).kl.value;
    }
}

void once(benchmark::internal::Benchmark* each) {
    each->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

BENCHMARK_CAPTURE(invariantSpeed, q4_k_m, "q4_k_m")->ArgName("threads")->DenseRange(1, 2)->Apply(once);
BENCHMARK_CAPTURE(invariantSpeed, q8_0, "q8_0")->ArgName("threads")->DenseRange(1, 2)->Apply(once);
BENCHMARK_CAPTURE(invariantSpeed, f16, "f16")->ArgName("threads")->DenseRange(1, 2)->Apply(once);
BENCHMARK(invariantConversations)->Apply(once);
BENCHMARK(invariantThousand)->Apply(once);
BENCHMARK(invariantAccuracy)->Apply(once);

} // namespace
} // namespace neartie::bench
