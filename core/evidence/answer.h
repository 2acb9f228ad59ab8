#pragma once

#include "evidence/payload.h"

#include <cstdint>
#include <optional>
#include <string>

namespace neartie {

enum class Outcome {
    Whole,
    Cut,      ///< No end marker, or stopped for length short of max_tokens.
    Empty,    ///< Agrees with nothing.
    Failed,   ///< An error, a timeout or a body that cannot be read.
    Abandoned ///< Neartie hung up: the user stopped the run, or a probe aborted the request on purpose.
};
std::string_view nameOf(Outcome outcome);

/// What the server says of its own work.
struct ServerCounts {
    std::optional<std::int64_t> promptTokens, reusedTokens, generatedTokens, draftedTokens;
    std::optional<double> promptMs, decodeMs;
    bool operator==(const ServerCounts&) const = default;
};

/// In microseconds since the round began.
struct Timing {
    std::int64_t released = 0;
    std::int64_t ended = 0;
    /// The first and last reads of the socket that brought tokens.
    std::optional<std::int64_t> firstToken, lastToken;
    /// The second and the last but one. Reads of two sockets can swap, so only this inner span witnesses overlap.
    std::optional<std::int64_t> innerBegin, innerEnd;
};

/// One reply.
struct Answer {
    Outcome outcome = Outcome::Failed;
    std::string error; ///< Why it is not whole.
    int httpStatus = 0;
    PayloadPtr payload = Payload::empty(); ///< Never null. What arrived, even if the answer is not whole.
    ServerCounts counts;
    Timing timing;

    bool whole() const { return outcome == Outcome::Whole; }
    bool failed() const { return outcome != Outcome::Whole && outcome != Outcome::Abandoned; }
};

} // namespace neartie
