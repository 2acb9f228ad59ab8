#pragma once

#include "model/recording.h"

namespace neartie {

/// What sets an arm's server apart from the control's: "the build (b7423 to b9222)", "the settings (+ -fa off)", "the
/// weights". Empty if the recording shows nothing.
std::vector<std::string> changesBetween(const Recording& recording, ArmId control, ArmId arm);

} // namespace neartie
