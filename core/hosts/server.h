#pragma once

#include "base/facts.h"
#include "base/files.h"

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// A file or folder that is copied anew for every start, into the folder {fresh}.
struct FreshFile {
    Path source;
    /// If set, the copy holds this instead of the source's bytes. {port} and {fresh} are replaced in it.
    std::optional<std::string> content;
};

/// One of Neartie's own files that the server is to load. Its path is put first in a variable such as LD_PRELOAD.
struct Preload {
    std::string variable;
    std::string helper; ///< As `installedHelper` takes it. Empty: there is none.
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
    Preload preload;
    bool invariant = false; ///< It gets the invariant kernels, which come after `preload` in LD_PRELOAD.
    int channel = -1;       ///< If this is a descriptor, it is the command's standard input and output.
};

inline Facts unknownMachine(const std::string& reason) {
    return {{"Machine", "unknown: " + reason}};
}

/// One lifetime of a server that Neartie launched. Destroying it stops the server.
class Server {
public:
    /// Gets each line of the server's output, from a thread of the Server's own.
    using LogSink = std::function<void(std::string line)>;

    virtual ~Server() = default;

    /// The port on which it listens, on its own machine.
    virtual int port() const = 0;
    /// The host and port at which this machine reaches it.
    virtual std::string address() const = 0;
    /// "System", "CPU", "Memory", and "GPU" and "GPU driver" where there is one, or else `unknownMachine`.
    virtual Facts machineFacts() const = 0;
    /// A library that the arm asks for, by LD_PRELOAD or `invariant`, and that the server has not loaded, as a static
    /// program never does. Else empty.
    virtual std::string libraryNotLoaded() const = 0;
    /// Why a scheduler took the machine away, if it did. Known once the server is stopped.
    virtual std::string interruption() const { return {}; }

    enum class Listener { None, Ours, Foreign };
    /// Who listens on the port. It is ours only if every listening socket belongs to a process of this server.
    virtual Listener listener() const = 0;

    /// Empty while any of its processes lives. Then how the command ended: "exited with status 1". By then the sink
    /// has had all the output. A command with a stop command may exit with 0 and leave its server to a daemon:
    /// then this stays empty until stop(). A command that fails takes the processes that it leaves with it.
    virtual std::optional<std::string> ended() const = 0;

    /// Files in {fresh}, until the server is stopped. One that is not there reads as empty. Both throw Error.
    virtual std::string readFresh(const std::string& name) const = 0;
    virtual void writeFresh(const std::string& name, std::string_view bytes) = 0;

    /// Runs the stop command, then sends SIGTERM and at the deadline SIGKILL. Returns when no descendant is left and
    /// the sink has had all the output.
    virtual void stop() = 0;
};

} // namespace neartie
