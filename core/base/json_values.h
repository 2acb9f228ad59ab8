#pragma once

#include "base/files.h"
#include "base/json.h"

#include <functional>

namespace neartie {

/// Where the value that starts at `at` ends. One that is never closed ends with the text, or its string with the line.
std::size_t endOfJsonValue(std::string_view text, std::size_t at);

/// Gives each value of a text to `use`: the lines of JSONL, pretty-printed values one after another, or the items of
/// one array. An Error, also one from `use`, gets the file and the line.
void forEachJsonValue(std::string_view text, const Path& file, const std::function<void(const Json&)>& use);

/// Whether the text is JSON that has this key anywhere. A key within a string does not count, since its quotes are
/// escaped there.
bool hasJsonKey(std::string_view text, std::string_view key);

/// Only the JSON objects and arrays that stand in a text, each on the line where it stood: without a Markdown fence,
/// comments, prose, or what a logger put before them.
std::string onlyJsonValuesOf(std::string_view text);

/// A text file with every line ending as \n. Bytes that are not UTF-8 are an Error, because their encoding is a guess.
std::string readLines(const Path& file);

} // namespace neartie
