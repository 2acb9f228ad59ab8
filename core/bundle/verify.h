#pragma once

#include "base/files.h"

#include <string>
#include <vector>

namespace neartie {

struct Verification {
    std::vector<std::string> sentences; ///< What was checked, what could not be, and what the recording shows.
    std::vector<std::string>
        onlyHashed;       ///< Members that match SHA256SUMS, but were not shown to follow from the recording.
    bool complete = true; ///< Everything but the figures was computed again, and agrees.
};

/// Checks a bundle's hashes, reads every raw reply again, and makes the findings and the report again. A mismatch is an
/// Error if the same code made that part of the bundle. Otherwise it may be honest, and it is only reported.
Verification verifyBundle(const Path& zip);
/// What whoever opens this file should know: that it is a bundle which does not verify. Otherwise empty.
std::string doubtAbout(const Path& file);

} // namespace neartie
