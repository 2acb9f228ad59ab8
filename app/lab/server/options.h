#pragma once

#include "lab/engine/scheduler.h"
#include "lab/server/balancer.h"

namespace neartie::lab {

inline constexpr const char* BuildInfo = "neartie-lab " NEARTIE_VERSION;
inline constexpr const char* ModelName = "neartie-lab-tiny-model";

enum class GatewayCache { Silent, Header, LiteLlm };

/// Ways to misreport an answer, which leave the answer itself alone.
struct ReplyFaults {
    bool coarseLogprobs = false;
    bool dropLogprobs = false;
    std::optional<std::string> finishReason;
};

struct LabOptions {
    std::string host = "127.0.0.1";
    int port = 8080;
    std::size_t slots = 16;
    Pace pace;
    Mechanisms mechanisms;
    bool autotune = false;
    std::string profile;
    Generation defaults; ///< For what a request leaves out.
    bool openAiOnly = false;
    std::size_t adapters = 0;
    std::vector<std::string> rejectedFields;
    std::optional<GatewayCache> gatewayCache;
    std::optional<std::size_t> changeAfter;
    std::optional<Milliseconds> templateTick;
    std::size_t replicas = 1;
    Balance balance = Balance::RoundRobin;
    bool nameReplicas = false;
    ReplyFaults replyFaults;
    bool help = false;
    bool version = false;
};

/// Throws std::runtime_error.
LabOptions parseOptions(const std::vector<std::string>& arguments);
std::string_view usage();

} // namespace neartie::lab
