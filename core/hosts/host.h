#pragma once

#include "hosts/server.h"
#include "model/study.h"

#include <memory>
#include <optional>
#include <stop_token>

namespace neartie {

/// Hears of a launch as it goes. Both are called from other threads.
struct LaunchListener {
    Server::LogSink log;
    /// Gets Slurm's reason for a wait, and then an empty one once the job runs.
    std::function<void(const std::string& reason)> queued = [](const std::string&) {};
};

/// Launches a server where the arm says: here, over ssh or through Slurm, which is asked for `node` first if that is
/// not empty. `facts` gets the `launchFacts` of that machine. Returns once the command runs. Throws Error or Cancelled.
std::unique_ptr<Server> launchServer(const Arm& arm, const LaunchSpec& spec, const std::string& node,
                                     const LaunchListener& listener, Facts& facts, const std::stop_token& stop);

/// The port that the arm's `url` or a `--port` flag fixes. Empty if Neartie picks one for {port}.
std::optional<int> fixedPortOf(const Arm& arm);

} // namespace neartie
