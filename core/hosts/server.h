#pragma once

#include "base/facts.h"
#include "base/files.h"

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace neartie {

/// A file or folder that is copied anew for every start, into the folder {fresh}.
struct FreshFile {
    Path source;
    /// If set, the copy holds this instead of the source's bytes. {port} and {fresh} are replaced in it.
    std::optional<std::string> content;
};

/// How to launch a server. {port} and {fresh} are replaced in the commands and in the environment's values.
struct LaunchSpec {
    std::vector<std::string> command;
    std::map<std::string, std::string> env; ///< Added to Neartie's own environment.
    Path cwd;
    std::vector<FreshFile> fresh;
    std::optional<int> port; ///< Empty: a free one.
    std::vector<std::string> stopCommand;
    std::chrono::duration<double> stopTimeout{60};
};

/// One lifetime of a server, under a guardian process. This is the one seam to the system's process handling.
class Server {
public:
    /// Gets each line of the server's output, from a thread of the Server's own.
    using LogSink = std::function<void(std::string line)>;

    /// Returns once the command runs. Throws Error if it cannot, or if a fixed port is taken.
    Server(const LaunchSpec& spec, LogSink sink);
    /// Stops the server.
    ~Server();

    int port() const;
    /// The command as it was run.
    const std::vector<std::string>& command() const;

    enum class Listener { None, Ours, Foreign };
    /// Who listens on the port. Ours only if every listening socket belongs to a descendant of the guardian.
    Listener listener() const;

    /// Empty while any of its processes lives. Then how the command ended: "exited with status 1". By then the sink
    /// has had all the output. A command with a stop command may exit with 0 and leave its server to a daemon:
    /// then this stays empty until stop(). A command that fails takes the processes that it leaves with it.
    std::optional<std::string> ended() const;

    /// Runs the stop command, then sends SIGTERM and at the deadline SIGKILL. Returns when no descendant is left and
    /// the sink has had all the output.
    void stop();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// "System", "CPU", "Memory", and "GPU" and "GPU driver" where there is one. No host or user name.
Facts machineFacts();
/// The same, with /proc, /sys, /etc and /usr read under `root`.
Facts machineFacts(const Path& root);

/// What a launch depends on: "Program" (its resolved path), "SHA-256 of NAME" for the program and for each file or
/// model folder that the command names, and "Environment" (the spec's, and inherited variables that steer engines).
/// Hashes are remembered until the file changes. Values are not masked yet. Throws Cancelled.
Facts launchFacts(const LaunchSpec& spec, const std::stop_token& stop);

} // namespace neartie
