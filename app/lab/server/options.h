#pragma once

#include "lab/engine/scheduler.h"

namespace neartie::lab {

inline constexpr const char* BuildInfo = "neartie-lab " NEARTIE_VERSION;
inline constexpr const char* ModelName = "neartie-lab-tiny-model";

struct LabOptions {
    std::string host = "127.0.0.1";
    int port = 8080;
    std::size_t slots = 16;
    Milliseconds stepTime{2};
    Mechanisms mechanisms;
    bool autotune = false;
    std::string profile;
    Generation defaults; ///< For what a request leaves out.
    bool help = false;
    bool version = false;
};

/// Throws std::runtime_error.
LabOptions parseOptions(const std::vector<std::string>& arguments);
std::string_view usage();

} // namespace neartie::lab
