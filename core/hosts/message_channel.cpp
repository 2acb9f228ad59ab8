#include "hosts/message_channel.h"

#include <nlohmann/json.hpp>

#include <array>
#include <cerrno>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace neartie {
namespace {

constexpr std::string_view MessageMark = "neartie-message ";

/// Hands over every whole line and message in `bytes`, and leaves the rest there.
void takeWholeMessages(std::string& bytes, const MessageChannel::Receiver& receiver) {
    std::string_view rest = bytes;
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;) {
        const std::string line(rest.substr(0, end++));
        if (line.starts_with(MessageMark)) {
            const std::size_t length = std::strtoull(line.c_str() + MessageMark.size(), nullptr, 10);
            if (rest.size() - end < length)
                break;
            if (const Json message = Json::from_cbor(rest.substr(end, length), true, false); message.is_object())
                receiver.message(message);
            end += length;
        } else if (!line.empty()) {
            receiver.line(line);
        }
        rest.remove_prefix(end);
    }
    bytes.erase(0, bytes.size() - rest.size());
}

} // namespace

MessageChannel::MessageChannel(int input, int output, Seconds timeout)
    : m_input(input), m_output(output), m_timeout(timeout) {
    fcntl(output, F_SETFL, O_NONBLOCK);
}

void MessageChannel::send(const Json& message) {
    std::string body;
    Json::to_cbor(message, body);
    // srun passes output on only at the end of a line.
    sendBytes("\n" + std::string(MessageMark) + std::to_string(body.size()) + "\n" + body + "\n");
}

void MessageChannel::sendBytes(std::string_view bytes) {
    const std::scoped_lock lock(m_sending);
    while (!bytes.empty() && !m_broken) {
        pollfd watched{m_output, POLLOUT};
        m_broken = poll(&watched, 1, static_cast<int>(m_timeout.count() * 1000)) == 0;
        // The agent ignores SIGPIPE. Neartie may not, but its end is a socket.
        const ssize_t size = m_input == m_output ? ::send(m_output, bytes.data(), bytes.size(), MSG_NOSIGNAL)
                                                 : write(m_output, bytes.data(), bytes.size());
        if (size >= 0)
            bytes.remove_prefix(size);
        else if (errno != EAGAIN && errno != EINTR)
            m_broken = true;
    }
}

bool MessageChannel::receive(const Receiver& receiver) const {
    std::string bytes;
    std::array<char, 65536> block;
    while (true) {
        pollfd watched{m_input, POLLIN};
        const int ready = poll(&watched, 1, static_cast<int>(m_timeout.count() * 1000));
        if (ready == 0 && !receiver.mayBeSilent())
            return false;
        if (ready <= 0)
            continue;
        const ssize_t size = read(m_input, block.data(), block.size());
        if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
            return true;
        bytes.append(block.data(), std::max<ssize_t>(size, 0));
        takeWholeMessages(bytes, receiver);
    }
}

Json toMessage(const LaunchSpec& spec) {
    Json fresh = Json::array();
    for (const FreshFile& file : spec.fresh)
        fresh.push_back({{"source", file.source.string()}, {"content", file.content ? Json(*file.content) : Json()}});
    return {{"command", spec.command},
            {"env", spec.env},
            {"cwd", spec.cwd.string()},
            {"fresh", fresh},
            {"port", spec.port ? Json(*spec.port) : Json()},
            {"stop", spec.stopCommand},
            {"stop_timeout", spec.stopTimeout.count()},
            {"variable", spec.preload.variable},
            {"helper", spec.preload.helper},
            {"invariant", spec.invariant}};
}

LaunchSpec specInMessage(const Json& message) {
    LaunchSpec spec{.command = message.at("command"),
                    .env = message.at("env"),
                    .cwd = message.at("cwd").get<std::string>(),
                    .stopCommand = message.at("stop"),
                    .stopTimeout = Seconds(message.at("stop_timeout").get<double>()),
                    .preload = {message.at("variable"), message.at("helper")},
                    .invariant = message.at("invariant")};
    if (message.at("port").is_number())
        spec.port = message.at("port").get<int>();
    for (const Json& file : message.at("fresh")) {
        spec.fresh.push_back({file.at("source").get<std::string>()});
        if (file.at("content").is_string())
            spec.fresh.back().content = file.at("content").get<std::string>();
    }
    return spec;
}

Json toMessage(const Facts& facts) {
    Json message = Json::object();
    for (const auto& [name, value] : facts)
        message[name] = value;
    return message;
}

Facts factsInMessage(const Json& message) {
    Facts facts;
    for (const auto& [name, value] : message.items())
        facts.push_back({name, value});
    return facts;
}

} // namespace neartie
