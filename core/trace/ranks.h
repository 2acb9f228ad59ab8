#pragma once

#include <string>
#include <vector>

namespace neartie {

/// With tensor parallelism, each rank computes a part of an output. This gives one trace for each replica, whose hashes
/// stand for all of its ranks. Otherwise another rank's difference would first show after the ranks add up their parts.
/// Throws Error, with a message that completes "Cannot trace, because ...".
std::vector<std::string> withRanksJoined(std::vector<std::string> files);

} // namespace neartie
