#include "base/resources.h"
#include "lab/server/http_server.h"

#include <csignal>
#include <cstdlib>
#include <iostream>

namespace neartie::lab {
namespace {

int reportFailure(const std::exception& error) {
    std::cerr << "neartie-lab: " << error.what() << '\n';
    return 2;
}

[[noreturn]] void serveUntilSignal(LabOptions options) {
    // Blocked before any thread starts, so that only sigwait sees them.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);

    const Weights weights = Weights::fromBytes(resources().front().bytes);
    const Tokenizer tokenizer(weights.words);
    std::optional<Profile> profile;
    if (!options.profile.empty())
        profile.emplace(options.profile);
    if (options.autotune || profile) {
        options.mechanisms.tunedKernel =
            (options.autotune ? fastestKernel(weights) : 0) + (profile ? profile->kernel() : 0);
        std::cerr << "picked kernel " << *options.mechanisms.tunedKernel << '\n';
    }
    Scheduler scheduler(weights, options.mechanisms, options.slots, options.pace);
    HttpServer server(options, tokenizer, scheduler);
    std::thread([&server] { server.serve(); }).detach();
    std::cerr << BuildInfo << " is listening on http://" << options.host << ':' << options.port << '\n';

    int received = 0;
    sigwait(&signals, &received);
    // Only the profile outlives the process. Unwinding would wait for every client that holds a connection open.
    try {
        if (profile)
            profile->recordStart();
    } catch (const std::exception& error) {
        std::_Exit(reportFailure(error));
    }
    std::_Exit(0);
}

} // namespace
} // namespace neartie::lab

int main(int argc, char** argv) {
    using namespace neartie::lab;
    try {
        const LabOptions options = parseOptions({argv + 1, argv + argc});
        if (options.help)
            std::cout << usage();
        else if (options.version)
            std::cout << BuildInfo << '\n';
        else
            serveUntilSignal(options);
        return 0;
    } catch (const std::exception& error) {
        return reportFailure(error);
    }
}
