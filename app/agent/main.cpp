// neartie-agent runs one server for a Neartie on another machine. core/hosts/agent_link.h copies it there.

#include "agent.h"

#include <csignal>
#include <cstdio>

#include <fcntl.h>

namespace {

/// A signal from Slurm or an administrator ends the input, so that the agent cleans up as it always does.
extern "C" void endInput(int /*signal*/) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
}

} // namespace

int main(int count, char** words) {
    const double timeout = count == 2 ? std::strtod(words[1], nullptr) : 0;
    if (!(timeout > 0)) {
        static_cast<void>(std::fputs("neartie-agent is started by Neartie. Run neartie instead.\n", stderr));
        return 2;
    }
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    for (const int number : {SIGTERM, SIGHUP, SIGINT})
        static_cast<void>(std::signal(number, endInput));
    neartie::Agent(neartie::Seconds(timeout)).serve();
}
