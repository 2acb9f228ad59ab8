#pragma once

#include "analysis/findings.h"
#include "import/reply_file.h"

namespace neartie {

/// For each prompt of a recording of saved replies, one file's item. It is null where the file has none.
using RowItems = std::vector<const ReplyFile::Item*>;

/// Whether both items say what they asked, and that is not the same.
bool askedOtherPrompts(const ReplyFile::Item* a, const ReplyFile::Item* b);

/// The comparison has a pair for each prompt.
RowCounts countRows(const RowItems& first, const RowItems& other, const Findings& findings,
                    const ArmComparison& comparison);

} // namespace neartie
