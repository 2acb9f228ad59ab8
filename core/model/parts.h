#pragma once

#include "model/study.h"

#include <compare>
#include <set>

namespace neartie {

// What an ablation can take away: another request, a field of a request, or a flag or a variable of the server.

struct Part {
    enum class Kind { Request, Field, Flag };

    Kind kind = Kind::Flag;
    /// The number of the companion that it is, or whose field it is. Empty for a field of the prompt itself.
    std::optional<int> request;
    std::string name; ///< Of a field or a flag. A field within `options` is "options.num_ctx".

    auto operator<=>(const Part&) const = default;
};

using Parts = std::set<Part>;

/// The prompt's company, and their fields and its own, but for those that every request has and the seed.
Parts partsOf(const Study& study, PromptId prompt);
/// The arm's flags and variables, but for those that say which model to serve, where, and to whom.
Parts partsOf(const Arm& arm);

/// The request without this field, and without those that mean nothing once it is gone.
Prompt withoutField(Prompt prompt, const std::string& name);

/// The flags and variables with which the arm turns speculative decoding on.
std::vector<std::string> speculationFlagsOf(const Arm& arm);

} // namespace neartie
