#pragma once

#include "report/document.h"

namespace neartie {

/// A cell that a spreadsheet would take for a formula gets an apostrophe before it.
std::string csvCell(const std::string& raw);
std::string toCsv(const Table& table);

} // namespace neartie
