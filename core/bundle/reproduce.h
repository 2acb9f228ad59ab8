#pragma once

#include "analysis/findings.h"
#include "store/recording_file.h"

namespace neartie {

/// A Python script that sends the rounds around the clearest pair again. What it replays is data, never code.
std::string reproduceScript(const RecordingFile& file, const Recording& recording, const Findings& findings);

} // namespace neartie
