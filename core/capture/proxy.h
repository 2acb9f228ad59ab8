#pragma once

#include "base/files.h"
#include "capture/passage.h"

#include <functional>
#include <memory>

namespace neartie {

/// The largest body of a request that the proxy takes, and the most that it keeps of a reply.
inline constexpr std::size_t LargestCapturedBody = 64 * MiB;

struct ProxyOptions {
    std::string serverUrl;
    int port = 0; ///< 0: any free one.
    Path out;     ///< The HAR file, which must not exist.
    /// Gets each passage as it was stored, once its reply has ended. It is called from many threads.
    std::function<void(const Passage&)> stored;
    /// Gets the reason if one could not be stored. Traffic is still passed on.
    std::function<void(const std::string&)> lost;
};

/// Listens on 127.0.0.1, passes every request on to one server, and writes a capture. A reply is stored before its last
/// byte is passed on, so the file has every reply that a client has whole, even after SIGKILL.
class Proxy {
public:
    /// Throws Error.
    explicit Proxy(ProxyOptions options);
    /// Hangs up on the requests in flight, and stores them as cut short.
    ~Proxy();
    Proxy(const Proxy&) = delete;
    Proxy& operator=(const Proxy&) = delete;

    /// What a client is given in the place of the server's URL.
    std::string url() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace neartie
