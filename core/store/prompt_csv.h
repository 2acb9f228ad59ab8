#pragma once

#include "model/study.h"

namespace neartie {

/// The column `prompt` of a table, with `system` where there is one. It finds the separator, and the header below any
/// title rows. An Error gives the file, the line and the cause.
std::vector<Prompt> promptsFromCsv(std::string_view text, const Path& file);

} // namespace neartie
