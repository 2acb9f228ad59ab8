#pragma once

#include "analysis/attempts.h"
#include "model/parts.h"

namespace neartie {

struct ArmFindings;

/// What a difference cannot do without: fresh attempts showed it with each of these, and not once that one was gone.
struct Needs {
    std::vector<Part> parts;
    /// The fewest of the user's requests that show it, or of Neartie's own if it takes several. Empty if only flags
    /// were taken away.
    std::optional<Shape> requests;
};

/// Empty if nothing was taken away, though something could have been. `shape` is that of the cause's smallest case.
std::optional<Needs> needsOf(const Recording& recording, const std::vector<ArmFindings>& arms, std::string_view cause,
                             Shape shape);

/// The attempts of an arm that can show what a factor needs. Starts are never chosen by their result, so any will do.
Attempts attemptsForNeeds(const ArmFindings& arm, std::string_view factor, Shape shape);

} // namespace neartie
