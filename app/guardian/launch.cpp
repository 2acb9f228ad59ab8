#include "launch.h"

#include "hosts/descriptor.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace neartie::guardian {
namespace {

struct SpawnFailure {
    bool inFolder = false;
    int error = 0;
};

std::vector<char*> pointersTo(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (std::string& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

void resetSignals() {
    // By system call, because glibc's posix_spawn leaves two signals ignored that its sigaction refuses to touch.
    const std::array<unsigned long, 8> defaultAction{};
    for (int number = 1; number < NSIG; ++number)
        syscall(SYS_rt_sigaction, number, defaultAction.data(), nullptr, NSIG / 8);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
}

/// Returns only if it fails.
SpawnFailure becomeCommand(Command command, Launch launch, pid_t guardian) {
    setpgid(0, 0);
    // A backstop for the one thing that the guardian cannot handle, its own SIGKILL.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != guardian)
        return {false, ESRCH};
    resetSignals();
    if (chdir(launch.folder.c_str()) != 0)
        return {true, errno};
    const std::vector<char*> arguments = pointersTo(command.arguments);
    const std::vector<char*> environment = pointersTo(launch.environment);
    execve(command.program.c_str(), arguments.data(), environment.data());
    return {false, errno};
}

[[noreturn]] void failToSpawn(const SpawnFailure& failure, const Command& command, const Launch& launch) {
    const std::string reason = std::generic_category().message(failure.error);
    if (failure.inFolder)
        throw std::runtime_error("Cannot enter the folder " + launch.folder + ": " + reason +
                                 ". Correct the arm's `cwd`.");
    const char* advice = "Check the command, and the limits on processes and memory.";
    if (failure.error == EACCES)
        advice = "Check that it is a file, and make it executable with chmod +x.";
    else if (failure.error == ENOEXEC)
        advice = "A script needs a #! line, and a binary must be built for this machine.";
    else if (failure.error == ENOENT)
        advice = "Its interpreter or loader is missing: check its #! line.";
    throw std::runtime_error("Cannot run " + command.program + ": " + reason + ". " + advice);
}

} // namespace

pid_t spawn(const Command& command, const Launch& launch) {
    // A successful exec closes this pipe, and a failed one is described in it.
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        failToSpawn({false, errno}, command, launch);
    const Descriptor reader(ends[0]);
    Descriptor writer(ends[1]);

    const pid_t guardian = getpid();
    const pid_t child = fork();
    if (child < 0)
        failToSpawn({false, errno}, command, launch);
    if (child == 0) {
        const SpawnFailure failure = becomeCommand(command, launch, guardian);
        [[maybe_unused]] const ssize_t written = write(writer.get(), &failure, sizeof failure);
        _exit(127);
    }
    writer = Descriptor();
    if (SpawnFailure failure; read(reader.get(), &failure, sizeof failure) > 0) {
        waitpid(child, nullptr, 0);
        failToSpawn(failure, command, launch);
    }
    return child;
}

} // namespace neartie::guardian
