#pragma once

#include "bundle/reproduce.h"
#include "report/document.h"

namespace neartie {

/// The report, with what a maintainer needs before the rest: whether the engine documents this, the setup, and how to
/// reproduce each of these cases.
Document issueDocumentOf(const RecordingFile& file, const Recording& recording, const Findings& findings,
                         const FindingsText& text, const std::vector<ShownCase>& cases);

} // namespace neartie
