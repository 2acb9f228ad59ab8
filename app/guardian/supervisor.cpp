#include "supervisor.h"

#include "hosts/process_tree.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <set>
#include <stdexcept>
#include <system_error>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace neartie::guardian {
namespace {

/// How often to look for descendants whose end, or whose adoption, sends the guardian no signal.
constexpr std::chrono::milliseconds LookInterval{50};

/// False if the process is another user's.
bool signalDescendant(const Process& process, int number) {
    // The descriptor pins the process, so that its id cannot pass to a stranger between the check and the signal.
    const Descriptor pinned(static_cast<int>(syscall(SYS_pidfd_open, process.id, 0)));
    const auto now = findProcess(process.id);
    if (!now || now->startTicks != process.startTicks)
        return true;
    const long result =
        pinned ? syscall(SYS_pidfd_send_signal, pinned.get(), number, nullptr, 0) : kill(process.id, number);
    return result == 0 || errno != EPERM;
}

} // namespace

void report(Tag tag, std::string_view text) {
    const std::string bytes = message(tag, text);
    send(ControlDescriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

Supervisor::Supervisor(Launch launch) : m_launch(std::move(launch)) {
    sigset_t handled;
    sigemptyset(&handled);
    for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT})
        sigaddset(&handled, number);
    m_signals = Descriptor(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!m_signals || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        throw std::runtime_error(
            "Cannot watch over a server's processes here: " + std::generic_category().message(errno) +
            ". Start the server yourself, and give the arm its `url`.");
    m_command = spawn(m_launch.command, m_launch);
}

void Supervisor::watch() {
    while (!m_stopWanted && !serverIsOver())
        waitForEvent(std::chrono::hours(1));
}

std::string Supervisor::stop() {
    runStopCommand();
    terminateDescendants();
    killDescendants();
    return m_status ? describeWaitStatus(*m_status) : "could not be stopped";
}

bool Supervisor::serverIsOver() const {
    if (!m_status)
        return false;
    // Workers of a crashed server would hold its memory, and hide the crash.
    if (*m_status != 0)
        return true;
    return !m_hasChildren && m_launch.stop.program.empty();
}

void Supervisor::runStopCommand() {
    if (m_launch.stop.program.empty())
        return;
    try {
        m_stopCommand = spawn(m_launch.stop, m_launch);
    } catch (const std::runtime_error& error) {
        report(Tag::Note, std::string("The stop command did not run. ") + error.what());
        return;
    }
    m_hasChildren = true;
    const auto deadline = Clock::now() + m_launch.stopTimeout;
    while (!m_stopStatus && Clock::now() < deadline)
        waitForEvent(LookInterval);
    if (m_stopStatus != 0)
        report(Tag::Note, "The stop command " +
                              (m_stopStatus ? describeWaitStatus(*m_stopStatus) : "outlasted `stop_timeout`") +
                              ". Check that the server is gone.");
}

void Supervisor::terminateDescendants() {
    const auto deadline = Clock::now() + m_launch.stopTimeout;
    // Once each: a second SIGTERM makes llama-server exit without cleaning up.
    std::set<std::pair<pid_t, std::uint64_t>> asked;
    for (bool first = true; m_hasChildren && (first || Clock::now() < deadline); first = false) {
        for (const Process& process : descendantsOf(getpid())) {
            // What a server starts while it stops is part of its cleaning up, unless it is left behind.
            if ((first || process.parent == getpid()) && asked.emplace(process.id, process.startTicks).second) {
                signalDescendant(process, SIGTERM);
                signalDescendant(process, SIGCONT);
            }
        }
        waitForEvent(LookInterval);
    }
}

void Supervisor::killDescendants() {
    if (m_hasChildren)
        report(Tag::Note, "The server outlasted `stop_timeout`, so it gets SIGKILL.");
    while (m_hasChildren) {
        std::string refused;
        bool sent = false;
        for (const Process& process : descendantsOf(getpid())) {
            if (signalDescendant(process, SIGKILL))
                sent = true;
            else
                refused += " " + std::to_string(process.id);
        }
        if (!sent && !refused.empty()) {
            report(Tag::Note,
                   "Processes of another user are left:" + refused + ". End them, and give the arm a `stop`.");
            return;
        }
        waitForEvent(LookInterval);
    }
}

void Supervisor::waitForEvent(std::chrono::milliseconds longest) {
    // Neartie shuts its side of the socket to order a stop, and still reads. POLLHUP means that it is gone.
    std::array<pollfd, 2> watched{{{m_signals.get(), POLLIN}, {OutputDescriptor, POLLIN}}};
    if (!m_ownerGone)
        watched[1] = {ControlDescriptor, static_cast<short>(m_stopWanted ? 0 : POLLRDHUP)};
    poll(watched.data(), watched.size(), static_cast<int>(longest.count()));

    if (m_ownerGone) {
        // Someone must read the output, or a server that logs while it stops would block.
        std::array<char, 65536> dropped;
        [[maybe_unused]] const ssize_t size = read(OutputDescriptor, dropped.data(), dropped.size());
    } else if (watched[1].revents != 0) {
        m_stopWanted = true;
        m_ownerGone = (watched[1].revents & (POLLHUP | POLLERR)) != 0;
    }
    for (signalfd_siginfo caught{}; read(m_signals.get(), &caught, sizeof caught) > 0;)
        if (caught.ssi_signo != SIGCHLD)
            m_stopWanted = true;
    reap();
}

void Supervisor::reap() {
    int status = 0;
    pid_t child = 0;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
        if (child == m_command && !m_status)
            m_status = status;
        else if (child == m_stopCommand && !m_stopStatus)
            m_stopStatus = status;
    }
    // Orphans come to a subreaper, so without a child there is no descendant.
    m_hasChildren = child == 0;
}

} // namespace neartie::guardian
