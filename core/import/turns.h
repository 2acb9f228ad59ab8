#pragma once

#include "import/reply_file.h"

namespace neartie {

/// Reads logs or captures that hold requests with their replies, as runs whose rows are their turns. A turn has the id
/// of its counterpart in the first run. One file alone is split into the first time that each request was sent, the
/// second, and so on. Empty if the files are no such logs, or if every request in them is the same, so that all the
/// replies can be compared with each other. Throws Error.
std::vector<ReplyFile> readTurns(std::span<const Path> files);

} // namespace neartie
