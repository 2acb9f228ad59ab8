#pragma once

#include "base/facts.h"
#include "hosts/server.h"
#include "model/study.h"

#include <memory>
#include <optional>
#include <stop_token>

namespace neartie {

/// A place where servers run. The runner reaches processes and machines only through this.
class Host {
public:
    virtual ~Host() = default;

    /// "System", "CPU", "Memory", and "GPU" and "GPU driver" where there is one. No host or user name.
    virtual Facts machineFacts() const = 0;

    /// What a launch depends on: "Program" (its resolved path), "SHA-256 of NAME" for the program and for each file or
    /// model folder that the command names, and "Environment" (the spec's, and inherited variables that steer engines).
    /// Values are not masked yet. Throws Cancelled.
    virtual Facts launchFacts(const LaunchSpec& spec, const std::stop_token& stop) const = 0;

    /// Returns once the command runs. Throws Error if it cannot, or if a fixed port is taken.
    virtual std::unique_ptr<Server> launch(const LaunchSpec& spec, Server::LogSink sink) const = 0;
};

/// Where this arm's server runs.
std::unique_ptr<Host> hostOf(const Arm& arm);

/// The port that the arm's `url` or a `--port` flag fixes. Empty if Neartie picks one for {port}.
std::optional<int> fixedPortOf(const Arm& arm);

} // namespace neartie
