#include "hosts/local_server.h"

#include "base/error.h"
#include "base/text.h"
#include "hosts/fresh_files.h"
#include "hosts/guardian_link.h"
#include "hosts/launch_context.h"
#include "hosts/ports.h"
#include "hosts/preloading.h"
#include "hosts/process_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace neartie {
namespace {

std::vector<std::string> filledWords(std::vector<std::string> words, const LaunchValues& values) {
    for (std::string& word : words)
        word = values.fill(word);
    return words;
}

Environment filledEnvironment(Environment added, const LaunchValues& values) {
    for (auto& [name, value] : added) {
        if (name.empty() || contains(name, "="))
            throw Error(fmt::format("\"{}\" cannot name an environment variable. Correct the arm's `env`.", name));
        value = values.fill(value);
    }
    return environmentWith(std::move(added));
}

/// The memory maps of a server. A shell that starts it has maps too, so only processes without children count.
std::string mapsOfServer(std::optional<pid_t> guardian) {
    const std::vector<Process> processes = guardian ? descendantsOf(*guardian) : std::vector<Process>();
    std::string maps;
    for (const Process& process : processes)
        if (std::ifstream file(fmt::format("/proc/{}/maps", process.id));
            std::ranges::count(processes, process.id, &Process::parent) == 0)
            maps.append(std::istreambuf_iterator<char>(file), {});
    return maps;
}

std::string requireProgram(const std::string& name, std::string_view key, const Path& folder,
                           const Environment& environment) {
    if (const auto program = findProgram(name, folder, environment))
        return *program;
    if (contains(name, "/"))
        throw Error(fmt::format("The program {} was not found. Correct its path in the arm's `{}`.",
                                (folder / name).lexically_normal().string(), key));
    throw Error(fmt::format("The program {} was not found on PATH. Install it, or give its path in the arm's `{}`.",
                            name, key));
}

} // namespace

struct LocalServer::State {
    State(const LaunchSpec& spec, LogSink sink) : port(choosePort(spec.port)), link(std::move(sink), spec.channel) {}

    int port;
    std::vector<std::string> command;
    std::vector<Path> preloaded; ///< As a process's memory map names them.
    TemporaryFolder fresh;
    GuardianLink link;
};

LocalServer::LocalServer(const LaunchSpec& spec, LogSink sink)
    : m_state(std::make_unique<State>(spec, std::move(sink))) {
    using guardian::Tag;
    GuardianLink& link = m_state->link;
    const LaunchValues values{m_state->port, std::filesystem::absolute(m_state->fresh.path())};
    // First, so that the guardian removes the folder even if Neartie is killed while it copies.
    link.send(Tag::FreshFolder, values.fresh.native());

    if (spec.command.empty())
        throw Error("The arm's `command` is empty. Give the command that starts its server.");
    const Path folder = workingFolder(spec);
    if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
        throw Error(
            fmt::format("There is no folder {} to run the server in. Correct the arm's `cwd`.", folder.string()));
    link.send(Tag::Folder, folder.native());
    copyFreshFiles(spec.fresh, folder, values);

    Environment environment = filledEnvironment(spec.env, values);
    const std::string libraries =
        spec.env.contains("LD_PRELOAD") ? replaceAll(environment["LD_PRELOAD"], " ", ":") : "";
    for (std::error_code ignored; const std::string_view library : split(libraries, ':'))
        // The loader expands names such as $LIB itself.
        if (!library.empty() && !contains(library, "$"))
            m_state->preloaded.push_back(contains(library, "/") ? weakly_canonical(folder / library, ignored)
                                                                : Path(library.substr(0, library.find(".so"))));
    m_state->command = filledWords(spec.command, values);
    const std::string program = requireProgram(m_state->command.front(), "command", folder, environment);
    if (spec.invariant) {
        addInvariantKernels(environment, program);
        m_state->preloaded.emplace_back(InvariantLibrary);
    }
    if (!spec.preload.helper.empty())
        addPreload(environment, spec.preload);
    for (const auto& [name, value] : environment)
        link.send(Tag::Variable, fmt::format("{}={}", name, value));

    link.send(Tag::Program, program);
    for (const std::string& word : m_state->command)
        link.send(Tag::Argument, word);

    // Looked for now: a server that only a missing program can stop must not start.
    const std::vector<std::string> stopCommand = filledWords(spec.stopCommand, values);
    if (!stopCommand.empty())
        link.send(Tag::StopProgram, requireProgram(stopCommand.front(), "stop", folder, environment));
    for (const std::string& word : stopCommand)
        link.send(Tag::StopArgument, word);
    link.send(Tag::StopMilliseconds, fmt::format("{:.0f}", std::clamp(spec.stopTimeout.count(), 0.0, 1e6) * 1000));
    link.launch();
}

LocalServer::~LocalServer() = default;

int LocalServer::port() const {
    return m_state->port;
}

std::string LocalServer::address() const {
    return fmt::format("127.0.0.1:{}", m_state->port);
}

Facts LocalServer::machineFacts() const {
    std::vector<std::string> programs{Path(m_state->command.front()).filename()};
    if (const std::optional<pid_t> guardian = m_state->link.id())
        for (const Process& process : descendantsOf(*guardian))
            programs.push_back(process.name);
    // Each of these hands its work, or its port, to a machine that may be another.
    for (const char* program : {"ssh", "autossh", "srun", "salloc", "sbatch", "kubectl", "oc", "socat", "cloudflared",
                                "gcloud", "modal", "sky", "docker", "podman"})
        if (std::ranges::count(programs, program) > 0)
            return unknownMachine(fmt::format("the command runs {}, which does not say where the server is", program));
    Facts facts = neartie::machineFacts();
    // Which library multiplies the matrices is often the finding.
    std::set<std::string> libraries;
    const std::string maps = mapsOfServer(m_state->link.id());
    for (const std::string_view line : split(maps, '\n'))
        for (const char* start :
             {"libopenblas", "libblas", "libblis", "libmkl_rt", "libcublas.", "librocblas", "libggml-"})
            if (const std::string_view name = line.substr(line.rfind('/') + 1);
                name.starts_with(start) && !name.starts_with("libggml-base"))
                libraries.emplace(name);
    if (!libraries.empty())
        facts.push_back({"Libraries", join(std::vector(libraries.begin(), libraries.end()), ", ")});
    return facts;
}

std::string LocalServer::libraryNotLoaded() const {
    const std::string maps = m_state->preloaded.empty() ? "" : mapsOfServer(m_state->link.id());
    const auto missing = std::ranges::find_if(m_state->preloaded,
                                              [&](const Path& library) { return !contains(maps, library.native()); });
    return maps.empty() || missing == m_state->preloaded.end() ? "" : missing->string();
}

const std::vector<std::string>& LocalServer::command() const {
    return m_state->command;
}

Server::Listener LocalServer::listener() const {
    return listenerOn(m_state->port, m_state->link.id());
}

std::optional<std::string> LocalServer::ended() const {
    return m_state->link.ended();
}

std::string LocalServer::readFresh(const std::string& name) const {
    std::error_code ignored;
    return exists(m_state->fresh / name, ignored) ? readFile(m_state->fresh / name) : std::string();
}

void LocalServer::writeFresh(const std::string& name, std::string_view bytes) {
    writeFile(m_state->fresh / name, bytes, Overwrite::Yes);
}

void LocalServer::stop() {
    m_state->link.stop();
}

} // namespace neartie
