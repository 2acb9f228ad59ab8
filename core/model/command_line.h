#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// Splits words as a POSIX shell would, and expands nothing. An open quote is an Error.
std::vector<std::string> splitCommand(std::string_view text);
/// The reverse: a line that splits into these words, here or in a shell.
std::string joinCommand(std::span<const std::string> words);
/// The value of `--flag value` or `--flag=value`, or nothing.
std::string flagValue(std::span<const std::string> words, std::string_view flag);

} // namespace neartie
