#include "hosts/agent_link.h"

#include "base/text.h"
#include "hosts/one_shot.h"
#include "hosts/ssh.h"
#include "model/command_line.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <random>

#include <fstream>
#include <sys/socket.h>
#include <sys/utsname.h>

namespace neartie {
namespace {

constexpr std::string_view ReadyMark = "neartie-ready ";

/// Takes the agent from its input, runs it, and removes it. It is one line with no single quote, backslash or `!`, so
/// that csh and fish, as login shells, hand it to sh unchanged. Its traps keep sh there to clean up after a signal.
std::string bootstrapScript(Seconds timeout) {
    return fmt::format(
        R"sh(d=$(mktemp -d "${{TMPDIR:-/tmp}}/neartie-XXXXXX") || exit; clean() {{ rm -rf "$d"; }}; trap clean EXIT; )sh"
        R"sh(trap : HUP INT TERM PIPE; a=$d/neartie-agent; echo; echo {0}$(uname -sm); )sh"
        R"sh(timeout {3:.0f} head -c {1} >"$a" && [ $(wc -c <"$a") -eq {1} ] && chmod 700 "$a" && "$a" {2})sh",
        ReadyMark, file_size(installedHelper("neartie-agent")), timeout.count(), 4 * timeout.count());
}

/// srun answers SIGTERM by killing its job outright, which would leave the private folder. So a job that waits is
/// cancelled, and one that runs is left to end by itself, as it does once its input is closed. Inside salloc or sbatch,
/// srun starts a step of that job and no job of its own.
constexpr const char* EndOfJobScript =
    R"sh(if [ -n "${SLURM_JOB_ID-}" ]; then while squeue -s -h -j "$SLURM_JOB_ID" -o %j | grep -qx "$0"; do sleep 0.3; done; else )sh"
    R"sh(while [ -n "$(squeue -h -n "$0" -t PD,CF,R -o %i)" ]; do scancel -Q -t PD -n "$0"; sleep 0.3; done; fi)sh";

LaunchSpec specOfRoute(const Route& route, const std::string& job) {
    const std::vector<std::string> script{"sh", "-c", bootstrapScript(route.timeout)};
    if (route.kind == Route::Kind::Ssh) {
        // The user's own forwardings would clash between one start and the next.
        LaunchSpec spec = sshSpec({"-o", "ClearAllForwardings=yes"}, route.options);
        spec.command.push_back("exec " + joinCommand(script));
        return spec;
    }
    requireClient("srun", "Run Neartie on a login node, or give the arm `ssh` for one on which srun is on the PATH of "
                          "a command that ssh runs.");
    LaunchSpec spec{.command = {"srun"},
                    .stopCommand = {"sh", "-c", EndOfJobScript, job},
                    .stopTimeout = 2 * route.stopTimeout + Seconds(10)};
    spec.command.insert(spec.command.end(), route.options.begin(), route.options.end());
    // Another job on the node would disturb the measurement.
    spec.command.insert(spec.command.end(), {"--nodes=1", "--ntasks=1", "--exclusive", "--job-name=" + job});
    const auto isGiven = [&](std::string_view flag) {
        return std::ranges::any_of(route.options, [&](const std::string& word) { return word.starts_with(flag); });
    };
    if (!isGiven("--mem"))
        spec.command.emplace_back("--mem=0");
    // --exclusive gives its one task a single core, and srun refuses --whole beside it. So that task starts a second
    // step, which has the whole node.
    if (!isGiven("-c") && !isGiven("--cpus-per") && !isGiven("--exact"))
        spec.command.insert(spec.command.end(),
                            {"srun", "--overlap", "--whole", "--cpu-bind=none", "--job-name=" + job});
    spec.command.insert(spec.command.end(), script.begin(), script.end());
    return spec;
}

std::array<Descriptor, 2> connectedSockets() {
    std::array<int, 2> numbers{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, numbers.data()) != 0)
        throw Error(fmt::format("Cannot make a socket: {}. Check the limit on open files.", systemError()));
    return {Descriptor(numbers[0]), Descriptor(numbers[1])};
}

} // namespace

AgentLink::AgentLink(const Route& route, Listener listener)
    : m_route(route), m_listener(std::move(listener)), m_job(fmt::format("neartie-{:08x}", std::random_device()())),
      m_ends(connectedSockets()), m_channel(m_ends[0].get(), m_ends[0].get(), route.timeout) {
    LaunchSpec spec = specOfRoute(route, m_job);
    spec.channel = m_ends[1].get();
    m_process = std::make_unique<LocalServer>(spec, [this](const std::string& line) { m_listener({{"said", line}}); });
    m_ends[1] = Descriptor();
    m_reader = std::jthread([this] { listen(); });
    m_ticker = std::jthread([this](const std::stop_token& stop) { keepInTouch(stop); });
}

AgentLink::~AgentLink() {
    m_closing = true;
    m_ticker.request_stop();
    shutdown(m_ends[0].get(), SHUT_WR);
    const Clock::time_point began = Clock::now();
    while (m_greeted && !m_gone && Clock::now() - began < 2 * m_route.stopTimeout + m_route.timeout)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    m_process->stop();
    // A connection that ssh shares with a master of the user's holds the other end open.
    shutdown(m_ends[0].get(), SHUT_RD);
}

void AgentLink::copy(const Path& source, const Path& name) try {
    if (is_directory(source)) {
        send({{"folder", name.string()}});
        for (const auto& entry : std::filesystem::directory_iterator(source))
            copy(entry.path(), name / entry.path().filename());
        return;
    }
    const bool runs =
        (status(source).permissions() & std::filesystem::perms::owner_exec) != std::filesystem::perms::none;
    std::ifstream file(source, std::ios::binary);
    for (std::string piece(MiB, '\0'); file;) {
        file.read(piece.data(), std::ssize(piece));
        send({{"file", name.string()}, {"bytes", piece.substr(0, file.gcount())}, {"runs", runs}});
        // The answers to these keep a long upload from passing for silence.
        send({{"alive", true}});
    }
    if (!file.eof())
        throw std::filesystem::filesystem_error("read", std::error_code(errno, std::generic_category()));
} catch (const std::filesystem::filesystem_error& failure) {
    throw Error(fmt::format("Cannot copy {} to the other machine: {}. Check that it can be read.", source.string(),
                            failure.code().message()));
}

void AgentLink::listen() {
    const auto hear = [this](const Json& message) {
        if (message.contains("hello") && !m_greeted) {
            copy(installedHelper("neartie-guardian"), "neartie-guardian");
            m_greeted = true;
        }
        m_listener(message);
    };
    bool scriptRuns = false;
    const auto hearLine = [&](const std::string& line) {
        if (line.starts_with(ReadyMark)) {
            scriptRuns = true;
            sendAgent(line.substr(ReadyMark.size()));
        } else if (!scriptRuns) {
            m_listener({{"said", line}});
        }
    };
    // A job may wait for any time. A login may not, since its shell could be waiting for input.
    const auto mayBeSilent = [&, began = Clock::now()] {
        constexpr double LongestLogin = 25;
        return m_closing ||
               (!m_greeted && (scriptRuns || m_route.kind == Route::Kind::Slurm || secondsSince(began) < LongestLogin));
    };
    bool closed = true;
    try {
        closed = m_channel.receive({hear, hearLine, mayBeSilent});
    } catch (const std::exception& failure) {
        m_listener({{"error", failure.what()}});
    }
    // ssh closes its output a moment before it exits, and its status says most.
    for (int wait = 0; closed && m_route.kind == Route::Kind::Ssh && wait < 100 && !m_process->ended(); ++wait)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    shutdown(m_ends[0].get(), SHUT_WR);
    m_process->stop();
    m_listener({{"gone", fmt::format("{} {}", Path(m_process->command().front()).filename().string(),
                                     closed ? m_process->ended().value_or("ended") : "fell silent")}});
    m_gone = true;
}

void AgentLink::sendAgent(std::string_view machine) {
    utsname own{};
    uname(&own);
    if (const std::string kind = fmt::format("{} {}", own.sysname, own.machine); machine != kind)
        throw Error(fmt::format("The other machine is {}, and this Neartie was built for {}. Run Neartie there, or "
                                "start the server yourself and give the arm its `url`.",
                                printable(machine), kind));
    // Nothing else is sent until the agent answers, since `head` may read more than it copies.
    m_channel.sendBytes(readFile(installedHelper("neartie-agent")));
}

void AgentLink::keepInTouch(const std::stop_token& stop) try {
    // Slurm's controller serves everybody, so it is asked less often as the wait goes on.
    const Clock::time_point began = Clock::now();
    for (double nextLook = 0.5; !m_gone;) {
        sleepFor(m_greeted ? m_route.timeout / 6 : Seconds(0.25), stop);
        if (m_greeted) {
            send({{"alive", true}});
        } else if (m_route.kind == Route::Kind::Slurm && secondsSince(began) > nextLook) {
            nextLook = std::min(2 * secondsSince(began), secondsSince(began) + 30);
            try {
                const std::string reason =
                    runToEnd({"squeue", "-h", "-n", m_job, "-t", "PD", "-o", "%r"}, m_route.timeout / 2, stop);
                if (!reason.empty() && !m_greeted)
                    m_listener({{"queued", reason}});
            } catch (const Error&) {
                // The job waits all the same, and srun says so if it is refused.
            }
        }
    }
} catch (const Cancelled&) {
    // The link is closing.
}

} // namespace neartie
