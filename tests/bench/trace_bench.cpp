#include "model/command_line.h"
#include "search/traced_server.h"
#include "support/measure.h"
#include "trace/trace_file.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <map>
#include <set>

namespace neartie::bench {
namespace {

/// Empty, with the benchmark skipped, if there is no real server.
std::optional<Study> studyToTrace(benchmark::State& state) {
    const char* program = std::getenv("NEARTIE_LLAMA_SERVER");
    const char* model = std::getenv("NEARTIE_MODEL");
    if (program == nullptr || model == nullptr) {
        state.SkipWithError("SKIPPED: ./run llama fetches the server and the model that this needs");
        return std::nullopt;
    }
    Arm arm{.name = "llama", .command = splitCommand("--host 127.0.0.1 --port {port} -c 4096 -t 1")};
    arm.command.insert(arm.command.begin(), {program, "-m", model});
    Study study = test::quickStudy(arm);
    study.rounds = 1;
    study.widths = {4};
    study.prompts = {{.text = "Tell me about Richard Feynman"}};
    study.request.maxTokens = 40;
    return study;
}

/// A server with no tracer, which is never held.
class UntracedServer : public Replay::Target {
public:
    explicit UntracedServer(const Study& study)
        : m_masker(study), m_server(study, study.arms.front(), m_masker, {.log = [](const std::string&) {}}, {}) {
        Facts unused;
        m_server.open(unused);
    }
    const Endpoint& endpoint() const override { return m_server.endpoint(); }
    int labelRound() override { return 0; }
    void holdAt(std::size_t /*outputs*/) override {}
    bool isHeld() override { return true; }

private:
    Masker m_masker;
    ArmServer m_server;
};

/// Sends the same rounds to two llama-servers in turns. One has the tracer inside. Only one computes at a time.
void traceOnLlamaServer(benchmark::State& state) {
    constexpr int TurnsOfTrace = 7;
    const std::optional<Study> study = studyToTrace(state);
    if (!study)
        return;
    const test::Measured run(*study);
    const AnswerId copy = run.cell("width", 4).answers.front();
    const Replay replay(RecordingFile(run.file), run.recording, {copy, copy});

    RunObserver nobody;
    UntracedServer plain(*study);
    TracedServer traced(*study, {}, {}, nobody, {});
    traced.open();
    const auto secondsOn = [&](Replay::Target& server) {
        const Clock::time_point began = Clock::now();
        replay.send(server, Joining::Together, {}, {});
        return secondsSince(began);
    };
    for ([[maybe_unused]] const auto pass : state) {
        std::vector<double> ratios(TurnsOfTrace);
        std::ranges::generate(ratios, [&] { return secondsOn(traced) / secondsOn(plain); });
        std::ranges::sort(ratios);
        const std::string trace = traced.traces().front();
        state.counters["traced / untraced"] = ratios[TurnsOfTrace / 2];
        state.counters["least"] = ratios.front();
        state.counters["most"] = ratios.back();
        state.counters["bytes a token"] =
            static_cast<double>(trace.size()) / static_cast<double>(parseTrace(trace).rows.size());
    }
}

/// Replays a staggered round on 100 fresh starts. It counts those in which every copy has the bits of a first, traced
/// replay, and those in which every copy has the bits that it had in the run, when nothing was inside the server.
void replayOfStaggeredRound(benchmark::State& state) {
    constexpr int Replays = 100;
    std::optional<Study> study = studyToTrace(state);
    if (!study)
        return;
    study->request.maxTokens = 16;
    const test::Measured run(*study);
    const Round& round = *std::ranges::find(run.recording.rounds, step::Staggered, &Round::step);
    const Replay replay(RecordingFile(run.file), run.recording, {round.answers.back(), round.answers.back()});
    using Bits = std::map<AnswerId, Digest>;
    const auto play = [&](TracerOrders::Task task) {
        RunObserver nobody;
        TracedServer server(*study, {}, {.task = task}, nobody, {});
        server.open();
        Bits bits;
        for (const Replay::Reply& reply : server.send(replay, Joining::AsServerTimedIt, Seconds(0.02)))
            if (std::ranges::count(round.answers, reply.recorded) > 0)
                bits[reply.recorded] = reply.payload->fingerprint();
        return bits;
    };
    Bits ofRun;
    std::set<Digest> outputs;
    for (const AnswerId id : round.answers)
        outputs.insert(ofRun[id] = run.recording.payloadOf(id).fingerprint());
    state.counters["outputs in the round"] = static_cast<double>(outputs.size());
    for ([[maybe_unused]] const auto pass : state) {
        const Bits traced = play(TracerOrders::Task::HashRows);
        for (int count = 0; count < Replays; ++count) {
            const Bits bits = play(TracerOrders::Task::NoteSteps);
            state.counters["as traced"].value += bits == traced ? 1 : 0;
            state.counters["as in the run"].value += bits == ofRun ? 1 : 0;
        }
    }
}

BENCHMARK(traceOnLlamaServer)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK(replayOfStaggeredRound)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

} // namespace
} // namespace neartie::bench
