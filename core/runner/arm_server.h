#pragma once

#include "engines/adapter.h"
#include "engines/engine.h"
#include "hosts/host.h"
#include "runner/server_log.h"

#include <atomic>
#include <memory>

namespace neartie {

class Masker;

/// The study, with the engine named wherever the kind of its prompts decides it. A decision server may have text routes
/// as well, so it could not be recognised by its routes.
Study withEnginesOfItsKind(Study study);

/// The key that an arm's server wants: from `api_key_env`, or from the arm's own command. Throws Error if unset.
std::string apiKeyOf(const Arm& arm);
/// The server at this address, with the arm's headers and key. Throws Error.
Endpoint endpointOf(const Arm& arm, std::string_view url, bool isAnthropic = false);

/// An arm's server for one start: launched or attached to, waited for, and recognised.
class ArmServer {
public:
    /// `listener` and the log get masked lines.
    ArmServer(const Study& study, const Arm& arm, const Masker& masker, LaunchListener listener, std::stop_token stop);

    /// Throws StartError or Cancelled. `facts` is filled as they become known, unmasked. Slurm is asked for `node`
    /// first.
    void open(Facts& facts, const std::string& node = {}, const Preload& preload = {});
    /// Throws StartError if the server has died, or a launched one has lost its port to another process.
    void checkAlive() const;
    void stop();
    /// See Server::interruption.
    std::string interruption() const { return m_server ? m_server->interruption() : ""; }

    const Endpoint& endpoint() const { return m_endpoint; }
    const Engine& engine() const { return *m_engine; }
    Adapter& adapter() { return *m_adapter; }
    /// Only for an arm that is launched.
    Server& process() { return *m_server; }
    ServerLog& log() { return m_log; }

private:
    void launch(Facts& facts, const std::string& node, const Preload& preload);
    std::string url() const;
    void waitUntilReady();
    /// Empty when ready. Otherwise what stands in the way.
    std::string askIfReady();
    std::string awaitWarmUp();
    void requirePreloads(Facts& facts) const;
    void recognise();
    [[noreturn]] void fail(const std::string& message) const;

    const Study& m_study;
    const Arm& m_arm;
    const Masker& m_masker;
    LaunchListener m_listener;
    std::stop_token m_stop;
    ServerLog m_log;
    std::atomic<bool> m_saidReady = false;
    std::atomic<bool> m_loaderRefused = false; ///< The log says that a library of LD_PRELOAD was ignored.
    bool m_wantsAnthropicHeaders = false;
    std::optional<Clock::time_point> m_firstAnswered;
    std::unique_ptr<Server> m_server;
    Endpoint m_endpoint;
    const Engine* m_engine = nullptr;
    std::unique_ptr<Adapter> m_adapter;
};

} // namespace neartie
