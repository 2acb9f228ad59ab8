#pragma once

#include "analysis/findings.h"

#include <span>

namespace neartie {

/// Replies from files, in the form of a run: an arm for each file, and a prompt for each `custom_id` of a batch. The
/// arms have no probes and no cells. Each answer's baseline is the first file's, and there is no recording file.
struct SavedReplies {
    Recording recording;
    Findings findings;
    Pair pair; ///< Of the first two files. For batches: the request that shows the most.
};

/// Throws Error, also for a file that holds an error in place of an answer.
SavedReplies compareSavedReplies(std::span<const Path> files);

} // namespace neartie
