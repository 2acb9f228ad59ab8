#include "bench/plain_script.h"

#include "base/json.h"
#include "hosts/local_server.h"
#include "http/client.h"
#include "model/command_line.h"
#include "store/recording_file.h"
#include "support/measure.h"

#include <benchmark/benchmark.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie::bench {
namespace {

constexpr int Turns = 7;

/// Every request of a run, with the delay that it had.
Json requestsOf(const test::Measured& run) {
    const RecordingFile file(run.file);
    Json rounds = Json::array();
    for (const Round& round : run.recording.rounds) {
        const auto released = [&](AnswerId id) { return run.recording.answers[id].timing.released; };
        const std::int64_t first = released(std::ranges::min(round.answers, {}, released));
        rounds.push_back(Json::array());
        for (const AnswerId id : round.answers)
            rounds.back().push_back({{"route", file.exchange(id).route},
                                     {"body", file.exchange(id).request},
                                     {"delay", 1e-6 * static_cast<double>(released(id) - first)}});
    }
    return rounds;
}

void studyOnLlamaServer(benchmark::State& state) {
    const char* program = std::getenv("NEARTIE_LLAMA_SERVER");
    const char* model = std::getenv("NEARTIE_MODEL");
    if (program == nullptr || model == nullptr)
        return state.SkipWithError("SKIPPED: ./run llama fetches the server and the model that this needs");
    std::vector<std::string> command = splitCommand("--host 127.0.0.1 --port {port} -c 4096 -t 1");
    command.insert(command.begin(), {program, "-m", model});
    const LocalServer server({.command = command}, [](const std::string&) {});
    const std::string url = "http://127.0.0.1:" + std::to_string(server.port());
    while (!fetch(Endpoint::parse(url), {"/health"}).ok() && !server.ended())
        sleepFor(Seconds(0.05), {});
    Study study = test::quickStudy({.name = "llama", .url = url});
    study.rounds = 1;
    const test::Measured warmsTheServer(study);
    for ([[maybe_unused]] const auto pass : state) {
        std::vector<double> ratios;
        double total = 0;
        // In turns, because the server's own speed wanders by more than is being measured.
        for (int turn = 0; turn < Turns; ++turn) {
            const Clock::time_point began = Clock::now();
            const test::Measured run(study);
            const double own = secondsSince(began);
            writeFile(run.folder / "plan", dumpJson(requestsOf(run)));
            ratios.push_back(own / secondsOfScript(run.folder.path(), {"send", url, "plan"}));
            total += own;
        }
        std::ranges::sort(ratios);
        state.SetIterationTime(total / Turns);
        state.counters["neartie / bare"] = ratios[Turns / 2];
        state.counters["least"] = ratios.front();
        state.counters["most"] = ratios.back();
    }
}

void roundOf512(benchmark::State& state) {
    for ([[maybe_unused]] const auto pass : state) {
        const test::Measured run = test::measureFake({.threads = 520}, [](Study& study) {
            study.widths = {512};
            study.rounds = 1;
        });
        const Cell& cell = run.cell("width", 512);
        state.counters["lost of 1024"] = 1024 - static_cast<double>(cell.answers.size() - cell.failed);
    }
}

BENCHMARK(studyOnLlamaServer)->Iterations(1)->UseManualTime()->Unit(benchmark::kSecond);
BENCHMARK(roundOf512)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

} // namespace
} // namespace neartie::bench
