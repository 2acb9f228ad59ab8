#pragma once

#include "base/error.h"
#include "import/reply_file.h"
#include "model/recording.h"

namespace neartie {

/// Replies from files, in the form of a run. `analyse` gives its findings.
struct SavedReplies {
    Recording recording;
    IdVector<AnswerId, ReplyFile::Source> sources;
};

/// The one file that was given is sound, but has nothing to be compared with.
struct OnlyOneReply : Error {
    using Error::Error;
};

/// One file is enough if it holds several runs, or a rollout and its trainer. Throws Error, also for a file that holds
/// an error in place of an answer.
SavedReplies readSavedReplies(std::span<const Path> files);
/// Writes a new recording, with secrets masked. Throws Error.
void writeRecording(const SavedReplies& saved, const Path& file);

} // namespace neartie
