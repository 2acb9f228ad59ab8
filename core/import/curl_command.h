#pragma once

#include "import/workload_study.h"

namespace neartie {

/// Also true of PowerShell's commands for HTTP, so that they get an explanation.
bool looksLikeCurl(std::string_view text);

/// The study of pasted curl commands, which are parsed and never run. Files that they name are read from `folder`.
/// Throws Error.
PastedStudy studyFromCurl(std::string_view paste, const Path& folder = {});

} // namespace neartie
