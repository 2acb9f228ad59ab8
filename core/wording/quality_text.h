#pragma once

#include "analysis/quality.h"

#include <string>

namespace neartie {

/// How much an arm that differs matters, as a clause: "it moves the model less than batching already does (KL 0.0004
/// against 0.002)". Empty if that was not measured.
std::string howMuchItMatters(const Quality& quality);

/// "With the control's answers forced through both"
std::string whatWasScored(const Quality& quality);

/// The figures, each beside the control's own, and what they were measured on.
std::string describe(const Quality& quality);

/// "0.0042 (0.0031 to 0.0055)"
std::string describe(const Estimate& estimate);

} // namespace neartie
