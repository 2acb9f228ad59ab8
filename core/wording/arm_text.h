#pragma once

#include "wording/wording.h"

#include <string>
#include <string_view>

namespace neartie {

/// What an arm came to, as a clause. `answers` is how to name its answers: "the answers".
std::string outcomeOf(const Study& study, const ArmFindings& arm, std::string_view answers);

} // namespace neartie
