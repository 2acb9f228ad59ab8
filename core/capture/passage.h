#pragma once

#include "base/facts.h"

#include <cstdint>
#include <string>

namespace neartie {

/// One request that went through the proxy, with its reply.
struct Passage {
    struct Message {
        Facts headers;
        std::string body;
        std::size_t size = 0; ///< Of the body as it was passed on. Less may have been kept.
    };

    std::string method;
    std::string url;
    Message request, reply;
    int status = 0;    ///< 0: no reply came.
    std::string error; ///< Why the reply is missing or not whole.
    /// When the last byte of the request came, in microseconds since 1970. The two durations count from then.
    std::int64_t beganUs = 0;
    double secondsToFirstByte = 0;
    double seconds = 0;
    bool asksModel = false; ///< Set by `withoutSecrets`.
};

/// What may be stored of it. Only a request to a model keeps its bodies, since any other may hold a login.
Passage withoutSecrets(Passage passage);

/// The last user turn of a request to a model, or else its method and route.
std::string questionOf(const Passage& passage);
/// The text of the reply, or what went wrong.
std::string answerOf(const Passage& passage);

} // namespace neartie
