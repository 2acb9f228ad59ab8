#pragma once

#include "hosts/descriptor.h"
#include "hosts/local_server.h"
#include "hosts/message_channel.h"

#include <atomic>
#include <thread>

namespace neartie {

/// A way to run a shell script on another machine.
struct Route {
    enum class Kind { Ssh, Slurm };
    Kind kind = Kind::Ssh;
    std::vector<std::string> options; ///< What follows `ssh` or `srun`.
    Seconds stopTimeout{};            ///< Of the server that will run there.
    Seconds timeout{};                ///< See MessageChannel.
};

/// Copies neartie-agent into a private folder at the end of a route, runs it there, and keeps telling it that this end
/// is alive. ssh or srun runs under a guardian, so it ends even if this process is killed.
class AgentLink {
public:
    /// Gets, from any thread, the agent's messages and these: {"said": a line from ssh or srun}, {"queued": Slurm's
    /// reason} and, last of all, {"gone": how ssh or srun ended}.
    using Listener = std::function<void(const Json&)>;

    /// Throws Error if ssh or srun is missing.
    AgentLink(const Route& route, Listener listener);
    /// Has the agent stop its server, and waits for that.
    ~AgentLink();

    /// Only after the agent's "hello".
    void send(const Json& message) { m_channel.send(message); }
    /// Copies a file, or a folder and all in it, to this path within the private folder. Throws Error.
    void copy(const Path& source, const Path& name);

private:
    void listen();
    void sendAgent(std::string_view machine);
    void keepInTouch(const std::stop_token& stop);

    Route m_route;
    Listener m_listener;
    std::string m_job; ///< The name of the Slurm job.
    std::array<Descriptor, 2> m_ends;
    MessageChannel m_channel;
    std::unique_ptr<LocalServer> m_process;
    std::atomic_bool m_greeted = false, m_closing = false, m_gone = false;
    std::jthread m_reader, m_ticker;
};

} // namespace neartie
