#pragma once

#include "runner/observer.h"
#include "search/testbed.h"

#include <string>
#include <vector>

namespace neartie {

inline constexpr double DefaultBudgetSeconds = 600;

struct InvestigationOptions {
    enum class Goal {
        Everything,
        /// Only the cure is wanted, as by `isolate`. What the recording has found already is not looked for again, and
        /// if switches are given, the engine's own are not tried.
        Cure,
    };

    Limits limits;
    std::vector<std::string> switches; ///< The user's. Each is flags, or NAME=value.
    Goal goal = Goal::Everything;
};

/// A server that Neartie did not start may be serving others, or charge by the token, so it gets lower limits.
Limits defaultLimitsFor(const Arm& control);

/// Twice as far in every direction.
Limits widerThan(Limits limits);
/// Limits that go no further than the study's own plan.
Limits limitsOfPlan(const Study& study);

/// Throws Error if these options cannot be carried out on this study.
void checkInvestigation(const Study& study, const InvestigationOptions& options);

struct InvestigationEnd {
    Status status = Status::Finished; ///< Stopped on a stop, and Failed if the control's server was lost.
    bool triedTheBasics = false;      ///< Every probe and prompt was tried, so a lack of differences means something.
};

/// Investigates the control, within so many seconds.
InvestigationEnd investigate(Testbed& testbed, const InvestigationOptions& options, double budget,
                             RunObserver& observer);

} // namespace neartie
