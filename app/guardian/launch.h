#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <sys/types.h>

namespace neartie::guardian {

struct Command {
    std::string program;
    std::vector<std::string> arguments; ///< With the program's name first.
};

/// What Neartie asks for.
struct Launch {
    Command command;
    Command stop;
    std::string folder;
    std::vector<std::string> environment;
    std::string freshFolder;
    std::chrono::milliseconds stopTimeout{};
};

/// Runs the command in a process group of its own. Throws std::runtime_error, with a message for the user.
pid_t spawn(const Command& command, const Launch& launch);

} // namespace neartie::guardian
