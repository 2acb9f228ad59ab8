#pragma once

#include "base/files.h"
#include "base/json.h"

#include <functional>

namespace neartie {

/// Gives each row of a table of prompts to `use`, as the object that a line of JSONL would be. It finds the separator,
/// and the header below any title rows. An Error, also one from `use`, gets the file and the line.
void forEachCsvRow(std::string_view text, const Path& file, const std::function<void(const Json&)>& use);

} // namespace neartie
