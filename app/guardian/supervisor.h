#pragma once

#include "launch.h"

#include "hosts/descriptor.h"
#include "hosts/guardian_protocol.h"

#include <chrono>
#include <optional>

namespace neartie::guardian {

/// Tells Neartie, if it is still there. Never blocks.
void report(Tag tag, std::string_view text = {});

/// Runs one server and ends all its processes. The calling process becomes the parent of every orphan among them.
class Supervisor {
public:
    /// Throws std::runtime_error if the command does not run.
    explicit Supervisor(Launch launch);

    /// Returns when the server has ended or is to be stopped.
    void watch();
    /// Returns how the command ended, once no descendant is left.
    std::string stop();

private:
    using Clock = std::chrono::steady_clock;

    bool serverIsOver() const;
    void runStopCommand();
    void terminateDescendants();
    void killDescendants();
    void waitForEvent(std::chrono::milliseconds longest);
    void reap();

    Launch m_launch;
    Descriptor m_signals;
    pid_t m_command = 0;
    pid_t m_stopCommand = 0;
    std::optional<int> m_status;
    std::optional<int> m_stopStatus;
    bool m_hasChildren = true;
    bool m_stopWanted = false;
    bool m_ownerGone = false;
};

} // namespace neartie::guardian
