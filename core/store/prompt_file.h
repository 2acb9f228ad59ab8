#pragma once

#include "model/study.h"

namespace neartie {

struct PromptSet {
    std::vector<Prompt> prompts;
    std::string note; ///< Names the columns or keys that have no part in any prompt. Empty if there are none.
};

/// Reads JSON or JSONL, CSV, or text with a prompt a line. An Error gives the file, the line and the cause.
PromptSet loadPrompts(const Path& file);
/// Requests for /v1/systemone, as JSON or JSONL.
std::vector<Prompt> loadDecisions(const Path& file);

} // namespace neartie
