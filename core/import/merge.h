#pragma once

#include "model/recording.h"

namespace neartie {

/// The first arm of each, on the prompts that both have. The names tell two arms of one name apart. Throws Error.
Recording mergeFirstArms(const Recording& control, const std::string& controlName, const Recording& other,
                         const std::string& otherName);

} // namespace neartie
