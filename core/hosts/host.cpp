#include "hosts/host.h"

#include "base/error.h"
#include "hosts/local_server.h"
#include "http/endpoint.h"
#include "model/command_line.h"

namespace neartie {
namespace {

class LocalHost : public Host {
public:
    Facts machineFacts() const override { return neartie::machineFacts(); }
    Facts launchFacts(const LaunchSpec& spec, const std::stop_token& stop) const override {
        return neartie::launchFacts(spec, stop);
    }
    std::unique_ptr<Server> launch(const LaunchSpec& spec, Server::LogSink sink) const override {
        return std::make_unique<LocalServer>(spec, std::move(sink));
    }
};

} // namespace

std::unique_ptr<Host> hostOf(const Arm& /*arm*/) {
    return std::make_unique<LocalHost>();
}

std::optional<int> fixedPortOf(const Arm& arm) {
    try {
        if (!arm.url.empty())
            return Endpoint::parse(arm.url).port;
        const std::string port = flagValue(arm.command, "--port");
        return port.empty() ? std::nullopt : std::optional(Endpoint::parse("127.0.0.1:" + port).port);
    } catch (const Error&) {
        return std::nullopt; // {port} is no number.
    }
}

} // namespace neartie
