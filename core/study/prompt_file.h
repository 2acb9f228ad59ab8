#pragma once

#include "study/study.h"

namespace neartie {

/// A prompt set: JSONL, or text with a prompt a line. An Error gives the file, the line and the cause.
std::vector<Prompt> loadPrompts(const Path& file);

} // namespace neartie
