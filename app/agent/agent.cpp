#include "agent.h"

#include "hosts/file_hashes.h"
#include "hosts/launch_context.h"

#include <fstream>
#include <nlohmann/json.hpp>

namespace neartie {
namespace {

std::string variable(const char* name) {
    return environmentWith({})[name];
}

/// No shell reads the command, and only this machine knows its home folder.
LaunchSpec specOnThisMachine(const Json& message) {
    LaunchSpec spec = specInMessage(message);
    for (auto* words : {&spec.command, &spec.stopCommand})
        std::ranges::transform(*words, words->begin(), withHomeSpelledOut);
    for (auto& entry : spec.env)
        entry.second = withHomeSpelledOut(entry.second);
    for (FreshFile& file : spec.fresh)
        file.source = withHomeSpelledOut(file.source);
    spec.cwd = withHomeSpelledOut(spec.cwd);
    return spec;
}

/// A file comes in pieces.
void keepFile(const Json& message) {
    const Path path = programFolder() / message["file"].get<std::string>();
    create_directories(path.parent_path());
    if (!(std::ofstream(path, std::ios::binary | std::ios::app) << message["bytes"].get_ref<const std::string&>())
             .flush())
        throw Error("Cannot write " + path.string() + ". Check that TMPDIR has room there.");
    if (message["runs"])
        permissions(path, std::filesystem::perms::owner_all);
}

} // namespace

Agent::Agent(Seconds timeout) : m_timeout(timeout), m_channel(STDIN_FILENO, STDOUT_FILENO, timeout) {}

void Agent::serve() {
    m_channel.send(
        {{"hello",
          {{"folder", programFolder().string()}, {"user", variable("USER")}, {"node", variable("SLURMD_NODENAME")}}}});
    m_channel.receive({[this](const Json& message) {
        try {
            handle(message);
        } catch (const std::exception& failure) {
            m_channel.send({{"error", failure.what()}});
        }
    }});
}

void Agent::handle(const Json& message) {
    if (message.contains("alive"))
        m_channel.send(message);
    else if (m_job)
        m_job->send(message);
    else if (message.contains("srun"))
        m_job = std::make_unique<AgentLink>(
            Route{Route::Kind::Slurm, message["srun"], Seconds(message["stop_timeout"].get<double>()), m_timeout},
            [this](const Json& fromJob) { m_channel.send(fromJob); });
    else if (message.contains("file"))
        keepFile(message);
    else if (message.contains("folder"))
        create_directories(programFolder() / message["folder"].get<std::string>());
    else if (message.contains("describe") || message.contains("launch"))
        m_slowWork = std::jthread([this, message](const std::stop_token& stop) { replySlowly(message, stop); });
    else
        m_channel.send({{"reply", replyTo(message)}});
}

void Agent::replySlowly(const Json& request, const std::stop_token& stop) try {
    const LaunchSpec spec = specOnThisMachine(request.at(request.contains("launch") ? "launch" : "describe"));
    if (request.contains("launch")) {
        m_server = std::make_unique<LocalServer>(spec, [this](const std::string& line) {
            m_channel.send({{"log", line}});
        });
        return m_channel.send({{"reply", m_server->port()}});
    }
    rememberHashes(request["hashes"].get<KnownHashes>());
    const Facts facts = launchFacts(spec, stop);
    m_channel.send({{"reply", {{"facts", toMessage(facts)}, {"hashes", rememberHashes()}}}});
} catch (const std::exception& failure) {
    m_channel.send({{"error", failure.what()}});
}

Json Agent::replyTo(const Json& request) {
    if (m_slowWork.joinable())
        m_slowWork.join();
    if (!m_server)
        throw Error("No server has been launched.");
    if (request.contains("machine"))
        return toMessage(m_server->machineFacts());
    if (request.contains("listener"))
        return m_server->listener();
    if (request.contains("read"))
        return m_server->readFresh(request["read"]);
    if (request.contains("write")) {
        m_server->writeFresh(request["write"], request["bytes"].get_ref<const std::string&>());
        return {};
    }
    if (request.contains("not_loaded"))
        return m_server->libraryNotLoaded();
    if (!request.contains("ended"))
        throw Error("The agent does not know this request.");
    const std::optional<std::string> ending = m_server->ended();
    return ending ? Json(*ending) : Json();
}

} // namespace neartie
