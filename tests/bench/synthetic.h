#pragma once

#include "base/files.h"

namespace neartie::bench {

/// A reply as llama-server writes it, with top 5. Every serial gives other logprobs for the same tokens, which is the
/// worst case: nothing is shared, and no fork ends a comparison early.
std::string syntheticReply(int serial, int tokens);
/// Records such replies as solo answers and rounds of width 8. Gives the size of the raw replies.
std::size_t writeSyntheticRecording(const Path& path, int answers, int tokens);

} // namespace neartie::bench
