// What gateways and proxies in front of a server say in their headers.
#pragma once

#include "evidence/answer.h"
#include "http/client.h"

namespace neartie {

/// Notes whether the reply came from a gateway's cache, and which deployment it was routed to.
void readGatewayHeaders(const HttpReply& reply, Answer& answer);

/// Whether the reply came through LiteLLM, whose cache a request can ask to bypass.
bool cameThroughLiteLlm(const HttpReply& reply);

} // namespace neartie
