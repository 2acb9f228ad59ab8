#include "support/program.h"

#include "model/command_line.h"

#include <csignal>
#include <stdexcept>
#include <utility>

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace neartie::test {

Program::Program(const Path& folder, const std::vector<std::string>& command,
                 const std::vector<std::string>& environment) {
    const auto pointers = [](const std::vector<std::string>& words) {
        std::vector<char*> list;
        list.reserve(words.size());
        for (const std::string& word : words)
            list.push_back(const_cast<char*>(word.c_str()));
        return list;
    };
    std::vector<char*> words = pointers(command);
    words.push_back(nullptr);
    std::vector<char*> variables = pointers(environment);
    for (char** inherited = environ; *inherited != nullptr; ++inherited)
        variables.push_back(*inherited);
    variables.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (m_output / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (m_output / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    const int failure = posix_spawn(&m_pid, (programFolder() / command.front()).c_str(), &actions, nullptr,
                                    words.data(), variables.data());
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0)
        throw std::runtime_error("cannot run " + command.front());
}

Program::~Program() {
    if (m_pid > 0) {
        signal(SIGKILL);
        waitpid(m_pid, nullptr, 0);
    }
}

void Program::signal(int number) const {
    if (m_pid > 0)
        kill(m_pid, number);
}

Program::Result Program::wait() {
    int status = 0;
    rusage usage{};
    wait4(std::exchange(m_pid, -1), &status, 0, &usage);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), readFile(m_output / "out"),
            readFile(m_output / "err"), static_cast<double>(usage.ru_maxrss) / 1024};
}

Program::Result neartie(const Path& folder, const std::string& words, const std::vector<std::string>& environment) {
    return Program(folder, splitCommand("neartie " + words), environment).wait();
}

} // namespace neartie::test
