#pragma once

#include "base/clock.h"
#include "base/files.h"
#include "http/endpoint.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace neartie {

struct HttpRequest {
    std::string route;
    std::optional<std::string> body; ///< JSON to POST. Empty: a GET.
    Seconds timeout{10};             ///< From its release.
    std::size_t largestReply = 64 * MiB;
    Seconds delay{0};                   ///< After the round's release.
    std::optional<Seconds> hangUpAfter; ///< Abort on purpose, this long after its release.
};

/// By `timeUs`, the body had `bytes` bytes.
struct Arrival {
    std::uint64_t bytes = 0;
    std::int64_t timeUs = 0;
};

struct HttpReply {
    int status = 0; ///< 0: no reply came.
    std::string headers;
    std::string body;
    std::string error; ///< What went wrong below HTTP.
    bool abandoned = false;
    std::int64_t releasedUs = 0; ///< Times count from the beginning of the round.
    std::int64_t endedUs = 0;
    std::vector<Arrival> arrivals;

    bool ok() const { return status == 200 && error.empty(); }
    std::string header(std::string_view name) const;
};

/// Called on the releasing thread, so they must only hand things over.
struct RoundCallbacks {
    std::function<void(std::size_t request, HttpReply reply)> finished;
    std::function<void(std::size_t request, std::string_view bytes)> received;
    /// If set, it is asked every few milliseconds how many of the requests may have been released by now.
    std::function<std::size_t()> releasable;
};

/// Sends a round. Each request connects and sends all but its last byte; that byte is its release. With a
/// `concurrency`, the end of one request releases the next. Nothing is retried, and no connection is used twice.
/// A redirect is followed within the same host.
/// On a stop, requests in flight finish as abandoned, and those not yet released do not finish.
void releaseRound(const Endpoint& endpoint, std::span<const HttpRequest> requests, std::size_t concurrency,
                  const RoundCallbacks& callbacks, const std::stop_token& stop);

/// One request, outside any round. Throws Cancelled.
HttpReply fetch(const Endpoint& endpoint, const HttpRequest& request, const std::stop_token& stop = {});

} // namespace neartie
