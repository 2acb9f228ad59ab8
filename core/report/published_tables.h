// Tables in the shapes that people post in issues and articles.
#pragma once

#include "report/document.h"

namespace neartie {

/// Those that this recording has the answers for, each a section of one table: prompt by prompt against the control,
/// the texts under load, time to first token, the arms at each width, and drift by length of answer.
std::vector<Section> publishedTables(const Recording& recording, const Findings& findings);

} // namespace neartie
