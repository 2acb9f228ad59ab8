#pragma once

#include "base/facts.h"
#include "hosts/server.h"

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace neartie {

/// A server on this machine, under a guardian process that ends it if Neartie dies.
class LocalServer : public Server {
public:
    /// Returns once the command runs. Throws Error if it cannot, or if a fixed port is taken.
    LocalServer(const LaunchSpec& spec, LogSink sink);
    ~LocalServer() override;

    /// The command as it was run.
    const std::vector<std::string>& command() const;

    int port() const override;
    std::string address() const override;
    Facts machineFacts() const override;
    std::string libraryNotLoaded() const override;
    Listener listener() const override;
    std::optional<std::string> ended() const override;
    std::string readFresh(const std::string& name) const override;
    void writeFresh(const std::string& name, std::string_view bytes) override;
    void stop() override;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// Server::machineFacts of this machine. They hold no host or user name.
Facts machineFacts();
/// The same, with /proc, /sys, /etc and /usr read under `root`.
Facts machineFacts(const Path& root);

/// What a launch on this machine depends on: "Program" (its resolved path), "SHA-256 of NAME" for the program and for
/// each file or model folder that the command names, and "Environment" (the spec's, and inherited variables that steer
/// engines). Values are not masked yet. Throws Cancelled.
Facts launchFacts(const LaunchSpec& spec, const std::stop_token& stop);

} // namespace neartie
