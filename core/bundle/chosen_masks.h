#pragma once

#include "bundle/mask_choices.h"
#include "model/recording.h"
#include "store/secrets.h"

namespace neartie {

/// Today's rule, applied to a recording's flags and variables, and then the user's choices.
struct ChosenMasks {
    Masker masker;
    std::vector<ListedValue> listed;
};

ChosenMasks chooseMasks(const Recording& recording, const MaskChoices& choices);
/// Whether a choice has this name. The dashes of a flag may be left out.
bool isChosen(const std::vector<std::string>& choices, std::string_view name);
/// Adds a value to the entry of its name and state.
void addListed(std::vector<ListedValue>& listed, const std::string& name, const std::string& value,
               ListedValue::State state);
/// Throws Error unless each name is listed, and has a value that was stored.
void checkUnmasked(const std::vector<ListedValue>& listed, const std::vector<std::string>& names);

} // namespace neartie
