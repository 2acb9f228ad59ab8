#pragma once

#include "base/clock.h"
#include "base/json.h"
#include "hosts/server.h"

#include <functional>
#include <mutex>

namespace neartie {

/// Messages between Neartie and neartie-agent, over the standard input and output of ssh or srun. Each is a line
/// "neartie-message LENGTH" and then CBOR, since paths, logs and files need not be UTF-8. app/agent/agent.h lists them.
class MessageChannel {
public:
    /// `timeout` is how long the other end may be silent, or leave what is sent unread, before it counts as gone.
    MessageChannel(int input, int output, Seconds timeout);

    /// Safe from any thread. Once the other end is gone they do nothing.
    void send(const Json& message);
    void sendBytes(std::string_view bytes);

    struct Receiver {
        std::function<void(const Json&)> message;
        /// Gets whatever else comes, such as a greeting that a login script prints.
        std::function<void(std::string)> line = [](const std::string&) {};
        std::function<bool()> mayBeSilent = [] { return false; };
    };
    /// Returns when the input ends (true), or has been silent for too long (false).
    bool receive(const Receiver& receiver) const;

private:
    int m_input;
    int m_output;
    Seconds m_timeout;
    std::mutex m_sending;
    bool m_broken = false;
};

Json toMessage(const LaunchSpec& spec);
LaunchSpec specInMessage(const Json& message);
Json toMessage(const Facts& facts);
Facts factsInMessage(const Json& message);

} // namespace neartie
