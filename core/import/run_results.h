#pragma once

#include "import/reply_file.h"

namespace neartie {

/// The runs in lm-eval's samples, promptfoo's results, or the results of vLLM's or SGLang's benchmark. Empty if the
/// text is none of these. Throws Error if it is one, but has no answers to read.
std::vector<ReplyFile> readRunResults(std::string_view text, const Path& file);

} // namespace neartie
