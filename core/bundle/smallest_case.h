#pragma once

#include "analysis/findings.h"
#include "store/recording_file.h"

namespace neartie {

/// An investigation's smallest case as `reproduce_case.py` reads it, laid out for people: a line for each body and
/// round. Empty if there is no case that reproduced, or none that so short a script can send and compare.
std::optional<std::string> smallestCaseAsJson(const RecordingFile& file, const Recording& recording,
                                              const Findings& findings);

} // namespace neartie
