#pragma once

#include "model/study.h"

#include <map>

// What a recording holds in addition if it was made from saved files. It then has an arm for each file or run, and a
// prompt for each row.

namespace neartie {

enum class RlFramework { None, NemoRl, Verl, Trl, Slime };

struct SavedOrigin {
    bool oneRunPerFile = true;
    bool rawPrompts = false; ///< The rows' prompts have their chat template in them already, if they need one.
    bool rescored = false;   ///< The first arm is a rollout, and the second scores the same tokens again.
    /// The trainer's numbers equal the rollout's even in the padding, as when a framework copies them.
    bool mayBeCopy = false;
    RlFramework framework = RlFramework::None; ///< Set if it wrote the file.
};

/// What an evaluation or a benchmark keeps beside an answer.
struct SavedRow {
    std::optional<Prompt> prompt;
    std::map<std::string, double> scores;
    std::string settings;          ///< A JSON object of how it was generated, such as its temperature.
    std::string derived;           ///< A hash of what else was made from the answer, such as the output of a filter.
    bool askedOtherPrompt = false; ///< Than the same row of the first run.
};

} // namespace neartie
