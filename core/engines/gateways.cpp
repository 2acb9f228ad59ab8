#include "engines/gateways.h"

#include "base/text.h"

#include <algorithm>
#include <array>

namespace neartie {

void readGatewayHeaders(const HttpReply& reply, Answer& answer) {
    // Each of these says HIT, in some spelling, when the reply was stored.
    constexpr std::array statusHeaders{"x-cache",
                                       "x-cache-status",
                                       "cache-status",
                                       "cf-cache-status",
                                       "cf-aig-cache-status",
                                       "helicone-cache",
                                       "x-portkey-cache-status",
                                       "x-openrouter-cache-status"};
    const auto saysHit = [&](const char* name) { return contains(lowercase(reply.header(name)), "hit"); };
    const std::string age = reply.header("age");
    answer.stamp.fromCache = std::ranges::any_of(statusHeaders, saysHit) ||
                             !reply.header("x-litellm-cache-key").empty() || (!age.empty() && age != "0");
    if (answer.responder.provider.empty())
        answer.responder.provider = shortened(validUtf8(reply.header("x-litellm-model-id")), LongestResponderName);
}

bool cameThroughLiteLlm(const HttpReply& reply) {
    return contains(lowercase(reply.headers), "\nx-litellm-");
}

} // namespace neartie
