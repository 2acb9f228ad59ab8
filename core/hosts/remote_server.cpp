#include "hosts/remote_server.h"

#include "hosts/file_hashes.h"
#include "hosts/fresh_files.h"
#include "hosts/preloading.h"
#include "hosts/remote_machine.h"
#include "hosts/ssh.h"
#include "model/recording.h"

#include <fmt/format.h>

namespace neartie {
namespace {

/// A server that neartie-agent runs on another machine, just as a LocalServer runs here.
class RemoteServer : public Server {
public:
    RemoteServer(const Arm& arm, const std::string& node, const LaunchListener& listener, const std::stop_token& stop)
        : m_machine(arm, node, listener, stop) {}

    void launch(const Arm& arm, LaunchSpec spec, Facts& facts) {
        if (arm.slurm)
            facts.push_back({NodeFact, m_machine.factOfAgent("node")});
        if (!spec.preload.helper.empty())
            m_machine.copy(installedHelper(spec.preload.helper), spec.preload.helper);
        if (spec.invariant)
            m_machine.copy(installedHelper(InvariantLibrary), InvariantLibrary);
        // A fresh file that was found here has an absolute path. Any other is looked for there, and without ssh the
        // folders are shared.
        for (int number = 0; FreshFile & file : spec.fresh) {
            if (std::error_code ignored; arm.ssh.empty() || file.source.is_relative() || !exists(file.source, ignored))
                continue;
            const Path name = Path("fresh") / std::to_string(number++) / freshName(file);
            m_machine.copy(file.source, name);
            file.source = m_machine.factOfAgent("folder") / name;
        }
        const Json described = m_machine.ask({{"describe", toMessage(spec)}, {"hashes", rememberHashes()}});
        rememberHashes(described.at("hashes").get<KnownHashes>());
        std::ranges::copy(factsInMessage(described.at("facts")), std::back_inserter(facts));
        m_port = m_machine.ask({{"launch", toMessage(spec)}});
    }

    void openTunnel(const Arm& arm, const std::stop_token& stop) {
        const std::string node = arm.slurm ? m_machine.factOfAgent("node") : "";
        try {
            m_tunnel.emplace(arm.slurm ? sshToNode(arm.ssh, m_machine.factOfAgent("user"), node) : arm.ssh,
                             fmt::format("127.0.0.1:{}", m_port), stop);
        } catch (const Error& failure) {
            if (!arm.slurm)
                throw Error(
                    fmt::format("Cannot forward a port to the server: {}. Check that `ssh -L` works with this host.",
                                failure.what()));
            throw Error(fmt::format(
                "The node {0} took no ssh connection ({1}), and Neartie reaches a server only through ssh, so that nobody else on the cluster can. "
                "If the node's host key is unknown, connect to it once with `ssh {0}`. If the cluster allows no ssh to its nodes, run Neartie "
                "itself on the node, with srun or sbatch, and leave `slurm` out of the arm.",
                node, failure.what()));
        }
    }

    int port() const override { return m_port; }
    std::string address() const override { return m_tunnel ? m_tunnel->address() : ""; }
    std::string libraryNotLoaded() const override { return textOf(askUnlessLost({{"not_loaded", true}})); }
    std::string interruption() const override { return m_machine.interruption(); }

    Facts machineFacts() const override {
        const Json facts = askUnlessLost({{"machine", true}});
        return facts.is_null() ? unknownMachine("the connection to it was lost") : factsInMessage(facts);
    }

    Listener listener() const override {
        const Json listener = askUnlessLost({{"listener", true}});
        return listener.is_null() ? Listener::None : listener.get<Listener>();
    }

    std::optional<std::string> ended() const override {
        if (const Json ending = askUnlessLost({{"ended", true}}); ending.is_string())
            return ending.get<std::string>();
        if (const std::optional<std::string> loss = m_machine.loss())
            return fmt::format("was cut off ({})", *loss);
        if (const std::optional<std::string> fault = m_tunnel ? m_tunnel->fault() : std::nullopt)
            return fmt::format("could not be reached ({})", *fault);
        return std::nullopt;
    }

    std::string readFresh(const std::string& name) const override { return m_machine.ask({{"read", name}}); }
    void writeFresh(const std::string& name, std::string_view bytes) override {
        m_machine.ask({{"write", name}, {"bytes", bytes}});
    }

    void stop() override {
        m_tunnel.reset();
        m_machine.leave();
    }

private:
    /// Null if the agent is gone, which `ended` reports.
    Json askUnlessLost(const Json& request) const try { return m_machine.ask(request); } catch (const Error&) {
        return {};
    }

    mutable RemoteMachine m_machine;
    int m_port = 0;
    std::optional<Tunnel> m_tunnel;
};

} // namespace

std::unique_ptr<Server> launchElsewhere(const Arm& arm, const LaunchSpec& spec, const std::string& node,
                                        const LaunchListener& listener, Facts& facts, const std::stop_token& stop) {
    auto server = std::make_unique<RemoteServer>(arm, node, listener, stop);
    server->launch(arm, spec, facts);
    server->openTunnel(arm, stop);
    return server;
}

} // namespace neartie
