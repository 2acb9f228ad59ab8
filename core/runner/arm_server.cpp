#include "runner/arm_server.h"

#include "base/text.h"
#include "engines/openai_adapter.h"
#include "hosts/ports.h"
#include "http/rate_limit.h"
#include "model/command_line.h"
#include "replies/reply.h"
#include "runner/run_context.h"
#include "store/fresh_edit.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace neartie {
namespace {

LaunchSpec launchSpecOf(const Study& study, const Arm& arm) {
    // Over ssh, the study's folder does not exist, and relative paths start from the home folder.
    const auto located = [&](const Path& path) {
        return std::filesystem::absolute(study.folder / path).lexically_normal();
    };
    LaunchSpec spec{.command = arm.command,
                    .env = arm.env,
                    .cwd = arm.ssh.empty() ? located(arm.cwd.empty() ? "." : arm.cwd) : Path(arm.cwd),
                    .port = fixedPortOf(arm),
                    .stopCommand = arm.stop,
                    .stopTimeout = Seconds(arm.stopTimeoutSeconds),
                    .invariant = arm.invariant};
    // The lab is found beside Neartie, so that a study of it runs anywhere.
    if (const Path lab = programFolder() / "neartie-lab";
        arm.command.front() == "neartie-lab" && arm.ssh.empty() && exists(lab))
        spec.command.front() = lab.string();
    for (const std::string& name : arm.fresh) {
        std::error_code ignored;
        const bool isHere = arm.ssh.empty() || exists(located(name), ignored);
        spec.fresh.push_back({isHere ? located(name) : Path(name), editedContent(arm, name, study.folder)});
    }
    return spec;
}

std::string keyWanted(const HttpReply& reply) {
    return fmt::format("The server wants a valid key (HTTP 401: {}). Put it in an environment variable, and name that "
                       "with api_key_env or --api-key-env.",
                       errorMessage(reply.body));
}

} // namespace

Study withEnginesOfItsKind(Study study) {
    for (Arm& arm : study.arms)
        if (study.answers().hasOptions && arm.engine.empty())
            arm.engine = decisionEngine().name;
    return study;
}

std::string apiKeyOf(const Arm& arm) {
    if (arm.apiKeyEnv.empty()) {
        std::string keys = arm.pastedKey.empty() ? flagValue(arm.command, "--api-key") : arm.pastedKey;
        for (const char* name : {"LLAMA_API_KEY", "VLLM_API_KEY"})
            if (keys.empty() && arm.env.contains(name))
                keys = arm.env.at(name);
        return std::string(split(keys, ',').front());
    }
    const char* key =
        arm.env.contains(arm.apiKeyEnv) ? arm.env.at(arm.apiKeyEnv).c_str() : std::getenv(arm.apiKeyEnv.c_str());
    if (key == nullptr || trim(key).empty())
        throw Error(
            fmt::format("The environment variable {} is not set, and the arm \"{}\" takes its key from it. Export "
                        "it, then run again.",
                        arm.apiKeyEnv, arm.name));
    return std::string(trim(key));
}

Endpoint endpointOf(const Arm& arm, std::string_view url, bool isAnthropic) {
    Endpoint endpoint = Endpoint::parse(url);
    const std::string key = apiKeyOf(arm);
    if (printable(key) != key)
        throw Error("The key has a line break or a control character in it. Check where it comes from.");
    bool keyIsPlaced = key.empty();
    for (const auto& [name, value] : arm.headers) {
        endpoint.headers.push_back(fmt::format("{}: {}", name, replaceAll(value, KeyPlaceholder, key)));
        keyIsPlaced = keyIsPlaced || contains(value, KeyPlaceholder) || lowercase(name) == "authorization";
    }
    // Anthropic wants these two headers. Other servers with its Messages API mostly take a bearer token.
    const bool speaksMessages =
        isAnthropic || arm.engine == messagesEngine().name || endpoint.route.ends_with("/messages");
    if (speaksMessages && std::ranges::count(arm.headers, "anthropic-version",
                                             [](const auto& header) { return lowercase(header.first); }) == 0)
        endpoint.headers.emplace_back("anthropic-version: 2023-06-01");
    if (!keyIsPlaced && speaksMessages)
        endpoint.headers.push_back("x-api-key: " + key);
    if (!keyIsPlaced && !isAnthropic)
        endpoint.headers.push_back("Authorization: Bearer " + key);
    return endpoint;
}

ArmServer::ArmServer(const Study& study, const Arm& arm, const Masker& masker, LaunchListener listener,
                     std::stop_token stop)
    : m_study(study), m_arm(arm), m_masker(masker), m_listener(std::move(listener)), m_stop(std::move(stop)) {}

void ArmServer::open(Facts& facts, const std::string& node, const Preload& preload) {
    try {
        if (m_arm.launched())
            launch(facts, node, preload);
        else
            facts.push_back({"URL", m_arm.url});
        m_wantsAnthropicHeaders = Endpoint::parse(url()).root == "https://api.anthropic.com";
        m_endpoint = endpointOf(m_arm, url(), m_wantsAnthropicHeaders);
    } catch (const PortTaken& failure) {
        facts.push_back({PortTakenFact, std::to_string(fixedPortOf(m_arm).value_or(0))});
        throw StartError(failure.what());
    } catch (const Error& failure) {
        throw StartError(failure.what());
    }
    // Only once the server is up do its processes show whether it runs somewhere else.
    const auto describeMachine = [&] {
        std::ranges::copy(m_server ? m_server->machineFacts() : unknownMachine("a URL may lead anywhere"),
                          std::back_inserter(facts));
    };
    try {
        waitUntilReady();
    } catch (const StartError&) {
        describeMachine();
        throw;
    }
    describeMachine();
    requirePreloads(facts);
    recognise();
    std::ranges::copy(m_adapter->facts(), std::back_inserter(facts));
}

std::string ArmServer::url() const {
    if (!m_server || m_arm.url.empty())
        return m_server ? m_server->address() : m_arm.url;
    std::string given = replaceAll(m_arm.url, "{port}", std::to_string(m_server->port()));
    const std::size_t host = contains(given, "://") ? given.find("://") + 3 : 0;
    return m_arm.runsElsewhere() ? given.replace(host, given.find('/', host) - host, m_server->address()) : given;
}

void ArmServer::launch(Facts& facts, const std::string& node, const Preload& preload) {
    LaunchSpec spec = launchSpecOf(m_study, m_arm);
    spec.preload = preload;
    facts.push_back({"Command", joinCommand(m_arm.command)});
    if (m_arm.invariant)
        facts.push_back({"Kernels", "invariant"});
    if (m_arm.runsElsewhere())
        facts.push_back({"Run by", m_arm.place()});
    for (const auto& [name, edit] : m_arm.edits)
        facts.push_back({"Edit of " + name, edit});
    LaunchListener listener = m_listener;
    listener.log = [this, mask = LogMasker(m_masker)](const std::string& raw) mutable {
        const std::string line = mask(raw);
        const auto announces = [&](const Engine& engine) {
            return !engine.readyLine.empty() && contains(line, engine.readyLine);
        };
        if (std::ranges::any_of(engines(), announces))
            m_saidReady = true;
        if (contains(line, "cannot be preloaded"))
            m_loaderRefused = true;
        m_log.add(line);
        m_listener.log(line);
    };
    m_server = launchServer(m_arm, spec, node, listener, facts, m_stop);
}

void ArmServer::fail(const std::string& message) const {
    throw StartError(m_server ? message + m_log.tail() : message);
}

void ArmServer::checkAlive() const {
    if (!m_server) {
        // Before it is recognised, waitUntilReady asks the same question.
        if (!m_adapter)
            return;
        const HttpReply reply = fetch(m_endpoint, {.route = m_endpoint.apiPath + "/models"}, m_stop);
        if (reply.status == 0)
            fail(fmt::format("The server at {} stopped answering during the run: {}. Start it again, and resume.",
                             m_endpoint.root, reply.error));
        return;
    }
    // Behind `docker run` or a daemon the port is rightly another process's. It was free before the launch.
    if (m_arm.stop.empty() && m_server->listener() == Server::Listener::Foreign)
        fail(fmt::format("Port {} is taken by a process that this arm did not start, so nothing was sent to it. Run "
                         "again; if the server runs in a container or a daemon, give the arm a `stop` command.",
                         m_server->port()));
    if (const std::optional<std::string> ending = m_server->ended())
        fail(fmt::format("The server {} {}. Check its command{}.", *ending,
                         m_adapter ? "during the run" : "before it was ready",
                         m_arm.runsElsewhere() ? " and the connection, and then resume" : ""));
}

std::string ArmServer::askIfReady() {
    if (m_server && m_arm.stop.empty() && m_server->listener() != Server::Listener::Ours)
        return fmt::format("nothing listens on port {}", m_server->port());
    HttpReply reply = fetchPatiently(m_endpoint, {.route = m_endpoint.apiPath + "/models"}, m_stop);
    if (!reply.ok() && (contains(reply.body, "anthropic-version") || contains(reply.body, "x-api-key")) &&
        !std::exchange(m_wantsAnthropicHeaders, true)) {
        m_endpoint = endpointOf(m_arm, url(), true);
        return askIfReady();
    }
    // Some servers list their models too early, so a launched one is asked for its health too, unless that generates.
    if (m_server && reply.status != 0 && reply.status != 401 && reply.status != 503) {
        const Engine* engine = findEngine(m_arm.engine.empty() ? ownerIn(parseJsonOrNull(reply.body)) : m_arm.engine);
        if (engine != nullptr && !engine->readyLine.empty())
            return awaitWarmUp();
        // LiteLLM's /health calls every model, and only it has the other route.
        if (HttpReply health = fetch(m_endpoint, {.route = "/health/liveliness"}, m_stop);
            !health.ok() || contains(health.body, "<html"))
            if (health = fetch(m_endpoint, {.route = "/health"}, m_stop); health.status == 0 || health.status == 503)
                reply = std::move(health);
    }
    if (reply.status == 401)
        fail(keyWanted(reply));
    if (reply.status == 0 && !m_server)
        fail(
            fmt::format("No server answered at {}: {}. Start it, or check the address.", m_endpoint.root, reply.error));
    if (reply.status == 503)
        return "HTTP 503: " + errorMessage(reply.body);
    return reply.status == 0 ? reply.error : "";
}

std::string ArmServer::awaitWarmUp() {
    if (const int status = fetch(m_endpoint, {.route = "/ready"}, m_stop).status; status == 200 || status == 503)
        return status == 200 ? "" : "/ready says that it is not ready";
    // A quiet log never says it.
    constexpr double LongestWarmUpSeconds = 60;
    if (!m_firstAnswered)
        m_firstAnswered = Clock::now();
    const bool warm = m_saidReady || secondsSince(*m_firstAnswered) > LongestWarmUpSeconds;
    return warm ? "" : "its log has not said that it has warmed up";
}

void ArmServer::waitUntilReady() {
    const Clock::time_point began = Clock::now();
    while (true) {
        checkAlive();
        const std::string obstacle = askIfReady();
        if (obstacle.empty())
            return checkAlive();
        const double waited = secondsSince(began);
        if (waited > m_arm.readyTimeoutSeconds)
            fail(fmt::format("The server was not ready after {} s ({}). Check that it listens where Neartie looks, or "
                             "raise ready_timeout.",
                             m_arm.readyTimeoutSeconds, obstacle));
        sleepFor(Seconds(std::clamp(waited / 20, 0.01, 0.5)), m_stop);
    }
}

void ArmServer::requirePreloads(Facts& facts) const {
    const std::string library = m_server ? m_server->libraryNotLoaded() : "";
    if (library.empty() && !m_loaderRefused)
        return;
    facts.push_back({NotLoadedFact, library.empty() ? "a library" : library});
    fail(fmt::format(
        "The server did not load {} from LD_PRELOAD, so it is not the server that the arm describes. Check that the "
        "file exists and suits this machine, and that the program is linked dynamically.",
        facts.back().value));
}

void ArmServer::recognise() {
    const auto send = [this](const std::string& route, std::optional<std::string> body) {
        HttpReply reply =
            fetchPatiently(m_endpoint, {.route = route, .body = std::move(body), .timeout = Seconds(30)}, m_stop);
        if (reply.status == 401 && apiKeyOf(m_arm).empty())
            fail(keyWanted(reply));
        // Taking this for "no such route" would pick the wrong engine, or the wrong route.
        if (waitAskedBy(reply))
            fail(fmt::format("The server still limits the rate after several waits (HTTP {}: {}). Try again later.",
                             reply.status, errorMessage(reply.body)));
        return reply;
    };
    const Connection connection{send,         m_endpoint.apiPath, m_arm.model, m_endpoint.root, m_endpoint.route,
                                m_arm.command};
    const Engine* named = !m_arm.engine.empty() ? findEngine(m_arm.engine)
                          : m_wantsAnthropicHeaders && !m_endpoint.route.ends_with("completions")
                              ? findEngine(messagesEngine().name)
                              : engineOfOwner(ownerIn(connection.get(connection.apiPath + "/models")));
    for (const Engine& engine : engines()) {
        if (m_adapter || (named != nullptr && named != &engine))
            continue;
        m_adapter = engine.connect(connection, named != nullptr);
        m_engine = &engine;
    }
}

void ArmServer::stop() {
    if (m_server)
        m_server->stop();
}

} // namespace neartie
