#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

/// Splits words as a POSIX shell would, and expands nothing. An open quote is an Error.
std::vector<std::string> splitCommand(std::string_view text);
/// The reverse: a line that splits into these words, here or in a shell.
std::string joinCommand(std::span<const std::string> words);
/// A flag with the words up to the next one, or else a single word before the first flag, which has no name.
struct Flag {
    std::string name;
    std::vector<std::string> values; ///< The first may have been joined to the name, as in --flag=value.
    bool operator==(const Flag&) const = default;
};
std::vector<Flag> flagsOf(std::span<const std::string> words);
/// The value of `--flag value` or `--flag=value`, or nothing.
std::string flagValue(std::span<const std::string> words, std::string_view flag);
/// The words without this flag and its values, wherever it stands.
std::vector<std::string> withoutFlag(std::span<const std::string> words, std::string_view flag);

/// Whether the word is NAME=value.
bool isAssignment(std::string_view word);

/// Gives the text that stands for `$NAME`, `${...}` and `$(...)`, from what is inside them. Nothing is ever run.
struct Expansions {
    std::function<std::string(const std::string&inside)> variable, command;
};

struct ShellCommand {
    std::vector<std::string> words;
    std::optional<std::string> input; ///< From a here-document.
};

/// Reads the command at the start of a script, and takes it off. It ends at a line break, `;`, `|` or `&`, and what
/// it redirects to is left out. Throws Error.
ShellCommand takeCommand(std::string_view& script, const Expansions& expansions);

} // namespace neartie
