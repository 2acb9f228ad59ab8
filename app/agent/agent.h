#pragma once

#include "hosts/agent_link.h"

namespace neartie {

/// Does on another machine what Neartie asks. It says {"hello"} first and {"log"} for each line of the server's. It
/// answers each of these with {"reply"} or {"error"}:
///
///   describe, launch          `launchFacts` and a LocalServer, of a LaunchSpec
///   machine, listener, ended  what that server's methods give
///   read, write               a file in {fresh}
///   open                      opens the server's port to the cluster, and gives the address
///
/// {"file"} and {"folder"} go into its own folder, with no reply. {"alive"} is echoed. After {"srun"} it is on a login
/// node: it starts another agent as a job, and passes everything on. It stays there so that a job that still waits is
/// cancelled when Neartie goes.
class Agent {
public:
    explicit Agent(Seconds timeout);

    /// Returns when Neartie closes the connection or falls silent. Destroying the agent then ends what it started.
    void serve();

private:
    void handle(const Json& message);
    Json replyTo(const Json& request);
    void replySlowly(const Json& request, const std::stop_token& stop);

    Seconds m_timeout;
    MessageChannel m_channel;
    std::unique_ptr<AgentLink> m_job;
    std::unique_ptr<LocalServer> m_server;
    std::jthread m_slowWork; ///< Hashing or copying a model takes minutes, in which the agent must still listen.
};

} // namespace neartie
