#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::string capitalised(std::string text);
std::string uncapitalised(std::string text);
bool contains(std::string_view text, std::string_view part);
/// Whether the word is in a list that has a space on both sides of each of its words.
bool isAmong(std::string_view word, std::string_view list);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// "a", "a and b", "a, b and c".
std::string listed(std::span<const std::string> parts, std::string_view conjunction = "and");
/// "1 round", "1,000 rounds".
std::string counted(std::size_t count, std::string_view noun);
std::string grouped(std::size_t count);
/// Two significant digits, as figures are read: "0", "0.22", "8.0e-06".
std::string figure(double value);
/// "40 s", "3 min", "1.5 h".
std::string duration(double seconds);

/// The length of the valid UTF-8 character that `text` starts with, or 0.
std::size_t characterLength(std::string_view text);
std::size_t characterCount(std::string_view text);
/// The columns that valid UTF-8 takes in a terminal.
std::size_t columnCount(std::string_view text);
/// Where the character begins that the byte at `offset` belongs to.
std::size_t characterStart(std::string_view text, std::size_t offset);
/// The UTF-8 of a code point, and the code point of the valid character that `text` starts with.
std::string characterOf(char32_t codePoint);
char32_t codePointOf(std::string_view text);
/// Bytes that are not UTF-8 become \xNN. Everything else is kept.
std::string validUtf8(std::string_view bytes);
/// Safe for a terminal: controls, direction overrides and stray bytes become escapes. Line breaks are kept if asked.
std::string printable(std::string_view bytes, bool keepLines = false);
/// At most `characters` characters, ending in an ellipsis if shortened.
std::string shortened(std::string_view text, std::size_t characters);

/// The candidate that takes the fewest edits to reach, for "did you mean".
std::string nearest(std::string_view word, std::span<const std::string> candidates);

} // namespace neartie
