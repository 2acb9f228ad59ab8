#pragma once

#include "model/study.h"

#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// What the user chooses to share, where that is not the default.
struct MaskChoices {
    bool prompts = true;
    bool wholeLogs = false;
    std::vector<std::string> mask;   ///< Names of listed values, or any other text.
    std::vector<std::string> unmask; ///< Names of listed values.
    /// The study that made the recording, if it is at hand. It has the values that the recording never stored.
    std::optional<Study> source;
};

/// What a bundle has of the values under one name.
struct ListedValue {
    enum class State {
        Kept,
        Masked,
        NeverStored, ///< Masked before it was recorded, so export cannot bring it back.
    };

    std::string name; ///< A flag, a variable, a field, typed text, or "home", "folder", "user" or "host".
    std::vector<std::string> values; ///< As the recording has them, so not for the bundle itself.
    State state = State::Kept;
};

} // namespace neartie
