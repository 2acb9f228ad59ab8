#pragma once

#include "model/study.h"

namespace neartie {

/// Stands on both sides of the name of an environment variable until its place is known, because a key is kept by the
/// name of its variable and not by its value. No word of a shell can hold this byte.
inline constexpr std::string_view VariableMark("\0", 1);

/// The word with the value of each marked variable. Throws Error if one is not set.
std::string withEnvironment(std::string_view word);

/// Gives the arm a header that a client sent. A key in it becomes the arm's key.
void addHeader(const std::string& name, std::string_view value, Arm& server);

} // namespace neartie
