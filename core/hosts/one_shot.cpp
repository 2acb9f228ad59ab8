#include "hosts/one_shot.h"

#include "hosts/local_server.h"

#include <fmt/format.h>

namespace neartie {

void runToEnd(const std::vector<std::string>& command, Seconds limit) {
    std::string lastLine;
    LocalServer program({.command = command, .stopTimeout = Seconds(1)},
                        [&](std::string line) { lastLine = std::move(line); });
    const Clock::time_point began = Clock::now();
    while (!program.ended() && secondsSince(began) < limit.count())
        sleepFor(Seconds(0.01), {});
    const std::string ending = program.ended().value_or("did not end in time");
    program.stop();
    if (ending != "exited with status 0")
        throw Error(fmt::format("{} {}. {}", command.front(), ending, lastLine));
}

} // namespace neartie
