#pragma once

#include "evidence/payload.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

inline constexpr std::size_t LongestResponderName = 200;

/// Who gave a reply, as far as it says. What it does not say is empty.
struct Responder {
    std::string model, fingerprint, provider;
    bool operator==(const Responder&) const = default;
};

/// What tells a fresh reply from one that a gateway stored.
struct ReplyStamp {
    std::string id;
    std::optional<std::int64_t> created; ///< In seconds, by the server's clock.
    bool fromCache = false;              ///< A header says so.
};

/// One reply.
struct Answer {
    Outcome outcome = Outcome::Failed;
    std::string error; ///< Why it is not whole.
    int httpStatus = 0;
    PayloadPtr payload = Payload::empty(); ///< Never null. What arrived, even if the answer is not whole.
    ServerCounts counts;
    Timing timing;
    Responder responder;
    ReplyStamp stamp;

    bool whole() const { return outcome == Outcome::Whole; }
    bool failed() const { return outcome != Outcome::Whole && outcome != Outcome::Abandoned; }
};

enum class Attribute { Model, Fingerprint, Provider, PromptTokens, ReusedTokens };

/// Something that two replies both state about themselves, with different values.
struct Discrepancy {
    Attribute attribute = Attribute::Model;
    std::string a, b;
};

std::vector<Discrepancy> discrepanciesBetween(const Answer& a, const Answer& b);

} // namespace neartie
