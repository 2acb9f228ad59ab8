// The fake server as a program, for arms that are launched.
#include "base/files.h"
#include "model/command_line.h"
#include "support/fake_server.h"

#include <algorithm>
#include <iostream>

#include <unistd.h>

int main(int count, char** arguments) {
    using namespace neartie;
    const std::vector<std::string> words(arguments + 1, arguments + count);
    const auto has = [&](const char* flag) { return std::ranges::find(words, flag) != words.end(); };
    const auto number = [&](const char* flag, double otherwise) {
        return has(flag) ? std::stod(flagValue(words, flag)) : otherwise;
    };
    std::cout << "fake engine: " << joinCommand(words) << std::endl;
    if (has("--never-ready"))
        pause();

    const double drift = number("--drift", 0) + (has("--drift-by-start") ? 1e-6 * (getpid() % 100'000) : 0);
    // The file that follows this flag counts the starts.
    const std::string counter = flagValue(words, "--fork-in-odd-starts");
    if (!counter.empty())
        writeFile(counter, readFile(counter) + "x", Overwrite::Yes);
    const bool forks = !counter.empty() && readFile(counter).size() % 2 == 1;
    const auto behave = [&](const test::FakeRequest& request, test::FakeReply& reply) {
        if (request.serial == static_cast<int>(number("--die-at", -1))) {
            std::cout << "out of memory" << std::endl;
            _exit(7);
        }
        reply.drift(-drift);
        if (forks)
            reply.forkAt(3);
    };
    const test::FakeServer server({.behave = behave,
                                   .stepMs = static_cast<int>(number("--step-ms", 1)),
                                   .port = static_cast<int>(number("--port", 0)),
                                   .threads = 8});
    pause();
}
