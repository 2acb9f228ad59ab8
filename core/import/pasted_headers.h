#pragma once

#include "model/study.h"

namespace neartie {

/// Stands on both sides of the name of an environment variable until its place is known, because a key is kept by the
/// name of its variable and not by its value. No word of a shell can hold this byte.
inline constexpr std::string_view VariableMark("\0", 1);

/// The word with the value of each marked variable. Throws Error if one is not set.
std::string withEnvironment(std::string_view word);

/// Whether the header tells of the client, the connection or one request's place in a trace, so that no answer depends
/// on it.
bool describesClient(std::string_view header);

/// Gives the arm a header that a client sent. A key in it becomes the arm's key.
void addHeader(const std::string& name, std::string_view value, Arm& server);

} // namespace neartie
