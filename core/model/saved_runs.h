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
    bool turns = false; ///< The files are logs of requests with their replies, and the rows are their turns.
};

/// The first place at which the request of a turn differs from that in the first run.
struct RequestChange {
    enum class Kind {
        Value,
        Order, ///< The same items or keys, in another order.
        CallId ///< Nothing differs but ids of tool calls, which servers make up.
    };

    Kind kind = Kind::Value;
    std::string path;          ///< "messages[0].content"
    std::string before, after; ///< The bytes around that place.
};

/// What an evaluation, a benchmark or a log keeps beside an answer.
struct SavedRow {
    std::optional<Prompt> prompt;
    std::map<std::string, double> scores;
    std::string settings;          ///< A JSON object of how it was generated, such as its temperature.
    std::string derived;           ///< A hash of what else was made from the answer, such as the output of a filter.
    bool askedOtherPrompt = false; ///< Than the same row of the first run.
    std::optional<RequestChange> change;
};

} // namespace neartie
