#pragma once

#include "base/files.h"

#include <stop_token>
#include <string>
#include <vector>

namespace neartie {

/// Writes a new recording that has the same findings and nothing private outside its answers. Gives sentences on what
/// was masked, and on generated text that looks private. Without prompts it has no logs either, which can echo them.
std::vector<std::string> writeShareable(const Path& recording, const Path& copy, bool keepPrompts,
                                        const std::stop_token& stop);

} // namespace neartie
