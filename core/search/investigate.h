#pragma once

#include "runner/observer.h"
#include "search/testbed.h"

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace neartie {

inline constexpr double DefaultBudgetSeconds = 600;

/// Whether the switches that the engine is known to have are tried, besides the user's.
enum class EngineRemedies { Try, Skip };

struct InvestigationOptions {
    Limits limits;
    std::vector<std::string> switches; ///< The user's. Each is flags, or NAME=value.
    EngineRemedies remedies = EngineRemedies::Try;
    bool ablate = true; ///< Find out which requests, fields and flags each cause needs.
    /// The steps before this one get no more time. Another thread may raise it while the investigation runs.
    std::shared_ptr<std::atomic<Step>> skipTo = std::make_shared<std::atomic<Step>>(Step::Find);
};

/// The limits that the user has set.
struct GivenLimits {
    std::optional<int> width, promptTokens, answerTokens, requests, generatedTokens;
    std::optional<double> idleSeconds;

    Limits over(const Limits& otherwise) const;
};

/// Only the control is investigated, so this is the study without its other arms, and with only the first of the
/// built-in prompts. But if the recording that is to be resumed has the rest, that stays.
Study studyToInvestigate(const Study& study, const std::optional<Path>& resumed);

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
