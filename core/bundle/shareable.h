#pragma once

#include "base/files.h"
#include "bundle/mask_choices.h"

#include <stop_token>
#include <string>
#include <vector>

namespace neartie {

/// What a user should know of a shareable recording.
struct MaskingReport {
    std::vector<std::string> remarks; ///< On what was masked, and on generated text that looks private.
    std::vector<ListedValue> values;
};

/// Writes a new recording that has the same findings and nothing private outside its answers. Without prompts it has
/// no logs either, which can echo them.
MaskingReport writeShareable(const Path& recording, const Path& copy, bool keepPrompts, const MaskChoices& choices,
                             const std::stop_token& stop);

} // namespace neartie
