#include "commands.h"

#include "base/text.h"
#include "hosts/preloading.h"

#include <fmt/format.h>

#include <csignal>
#include <unistd.h>

namespace neartie::cli {
namespace {

/// As execve takes them.
std::vector<char*> pointersTo(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

} // namespace

int invariantCommand(const Arguments& arguments) {
    std::vector<std::string> command = arguments.command;
    if (command.empty())
        throw Error("Give -- and the server's command, as in: neartie invariant -- llama-server -m model.gguf");
    Environment environment = environmentWith({});
    const std::optional<Path> program = findProgram(command.front(), std::filesystem::current_path(), environment);
    if (!program)
        throw Error(fmt::format("The program {} was not found. Install it, or give its path.", command.front()));
    addInvariantKernels(environment, *program);

    std::vector<std::string> variables;
    for (const auto& [name, value] : environment)
        variables.push_back(fmt::format("{}={}", name, value));
    // Neartie ignores these, and the server would inherit that.
    for (const int signal : {SIGPIPE, SIGXFSZ})
        static_cast<void>(std::signal(signal, SIG_DFL));
    execve(program->c_str(), pointersTo(command).data(), pointersTo(variables).data());
    throw Error(
        fmt::format("Cannot run {}: {}. Check the file and its permissions.", program->string(), systemError()));
}

} // namespace neartie::cli
