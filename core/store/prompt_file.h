#pragma once

#include "model/study.h"

namespace neartie {

/// A prompt set: JSON or JSONL, CSV, or text with a prompt a line. An Error gives the file, the line and the cause.
std::vector<Prompt> loadPrompts(const Path& file);
/// Requests for /v1/systemone, as JSON or JSONL.
std::vector<Prompt> loadDecisions(const Path& file);

} // namespace neartie
