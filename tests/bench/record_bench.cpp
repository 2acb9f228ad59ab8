#include "base/clock.h"
#include "capture/proxy.h"
#include "hosts/ports.h"
#include "http/client.h"
#include "support/fake_server.h"
#include "support/program.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <fstream>

namespace neartie::bench {
namespace {

HttpRequest requestToRecord(int tokens) {
    return {
        "/v1/chat/completions",
        R"({"messages":[{"role":"user","content":"Tell me about Richard Feynman"}],"temperature":0,"stream":true,"max_tokens":)" +
            std::to_string(tokens) + "}",
        Seconds(120)};
}

ProxyOptions proxyBefore(const std::string& url, const Path& file) {
    return {url, 0, file, [](const Passage&) {}, [](const std::string& reason) { throw std::runtime_error(reason); }};
}

/// The same streamed answer in turns, directly and through the proxy.
void recordOnLlamaServer(benchmark::State& state) {
    constexpr int PairsOfAnswers = 41;
    const char* program = std::getenv("NEARTIE_LLAMA_SERVER");
    const char* model = std::getenv("NEARTIE_MODEL");
    if (program == nullptr || model == nullptr)
        return state.SkipWithError("SKIPPED: ./run llama fetches the server and the model that this needs");
    const TemporaryFolder folder;
    const std::string port = std::to_string(choosePort({}));
    const test::Program server(folder.path(),
                               {program, "-m", model, "--host", "127.0.0.1", "--port", port, "-c", "1024", "-t", "1"});
    const Endpoint direct = Endpoint::parse("127.0.0.1:" + port);
    while (!fetch(direct, requestToRecord(1)).ok())
        sleepFor(Seconds(0.5), {});
    const Proxy proxy(proxyBefore(direct.root, folder / "capture.har"));
    const auto secondsOn = [](const Endpoint& endpoint) {
        const Clock::time_point began = Clock::now();
        fetch(endpoint, requestToRecord(32));
        return secondsSince(began);
    };
    while (state.KeepRunning()) {
        std::vector<double> ratios(PairsOfAnswers);
        for (double& ratio : ratios) {
            const double without = secondsOn(direct);
            ratio = secondsOn(Endpoint::parse(proxy.url())) / without;
        }
        std::ranges::sort(ratios);
        state.counters = {{"ratio", ratios[PairsOfAnswers / 2]},
                          {"lower_quartile", ratios[PairsOfAnswers / 4]},
                          {"upper_quartile", ratios[3 * PairsOfAnswers / 4]}};
    }
}
BENCHMARK(recordOnLlamaServer)->Iterations(1)->Unit(benchmark::kSecond);

double residentPages() {
    double all = 0;
    double resident = 0;
    std::ifstream("/proc/self/statm") >> all >> resident;
    return resident;
}

/// The lab is a process of its own, so the memory is that of the proxy and its client.
void recordTenThousand(benchmark::State& state) {
    const TemporaryFolder folder;
    const std::string port = std::to_string(choosePort({}));
    const test::Program lab(folder.path(), {programFolder() / "neartie-lab", "--port", port, "--step-ms", "0"});
    const Proxy proxy(proxyBefore("127.0.0.1:" + port, folder / "capture.har"));
    const Endpoint recorded = Endpoint::parse(proxy.url());
    const auto pagesAfter = [&](int requests) {
        for (int answered = 0; answered < requests;)
            answered += fetch(recorded, requestToRecord(4)).ok() ? 1 : 0;
        return residentPages();
    };
    while (state.KeepRunning()) {
        const double before = pagesAfter(1000);
        state.counters["memory_ratio"] = pagesAfter(10'000) / before;
    }
}
BENCHMARK(recordTenThousand)->Iterations(1)->Unit(benchmark::kSecond);

} // namespace
} // namespace neartie::bench
