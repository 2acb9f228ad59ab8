#pragma once

#include "base/files.h"
#include "masking/choices.h"

#include <stop_token>
#include <string>
#include <vector>

namespace neartie {

/// What a user should know of a shareable recording.
struct MaskingReport {
    std::vector<std::string> remarks;  ///< On what was left out.
    std::vector<std::string> warnings; ///< On what the user must read before sharing it.
    std::vector<ListedValue> values;
};

/// Writes a new recording that has the same findings, and nothing private outside its prompts and answers.
MaskingReport writeShareable(const Path& recording, const Path& copy, const MaskChoices& choices,
                             const std::stop_token& stop);

} // namespace neartie
