#pragma once

#include "analysis/findings.h"

#include <tuple>

namespace neartie {

/// A cure is confirmed in at least so many starts, none of which had a part in choosing it.
inline constexpr std::size_t StartsToConfirm = 2;

/// The attempts without a difference that rule out, at 99%, the least rate that `seen` makes likely.
std::size_t attemptsToConfirm(Share seen);

/// Where a trial must show that a factor is gone, and how often the control differs there.
struct CureTarget {
    Shape shape;
    Share control;
};

/// The factor's smallest case or, if it has none that reproduces, the shape at which the control differed most often.
/// Empty if it never did.
std::optional<CureTarget> cureTargetOf(const std::string& factor, const ArmFindings& control,
                                       const Investigation& found);

/// The shape at which the control first differed under the factor. A cure must hold there too, and not only for the
/// smallest case. Empty for a factor that acts once in a start.
std::optional<Shape> firstDifferingShape(std::string_view factor, const ArmFindings& control);

/// `found` has the factors to cure and the cases.
Trial judgeTrial(const Recording& recording, const std::vector<ArmFindings>& arms, ArmId arm,
                 const Investigation& found);

/// Less is better: more cured, then less that remains, then keeping the batch, then the cache, then fewer switches.
using TrialRank = std::tuple<std::ptrdiff_t, std::size_t, bool, bool, std::size_t>;
TrialRank rankOf(const Study& study, const Trial& trial);
/// The place of the best trial that cures anything. A confirmed one is preferred to one that only looks better.
std::optional<std::size_t> bestOf(const Study& study, const std::vector<Trial>& trials, bool mustKeepBatch);
/// See Findings::cure.
std::optional<Trial> bestCureOf(const Recording& recording, const Findings& findings);

} // namespace neartie
