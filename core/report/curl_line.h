#pragma once

#include "store/recording_file.h"

namespace neartie {

/// A shell command that sends the request again. Only the key's variable and, for a port that Neartie picked, $PORT are
/// expanded. Throws Error if the arm's URL is not one.
std::string curlLine(const Arm& arm, const Exchange& exchange);

} // namespace neartie
