#pragma once

#include "analysis/findings.h"
#include "search/run.h"

#include <optional>
#include <string>
#include <vector>

namespace neartie {

/// One set of switches, tried on fresh starts.
struct Trial {
    std::vector<std::string> switches;
    Verdict verdict = Verdict::Inconclusive;
    bool serialises = false; ///< It repeats, but requests that overlapped before no longer do.
    std::size_t rounds = 0;
    std::size_t starts = 0;
    std::string summary;
    ArmTimings timings;
    std::vector<Path> recordings;
};

struct Isolation {
    /// The smallest set found that makes the arm repeat. Empty if it does already, and nothing if none was found.
    std::optional<std::vector<std::string>> switches;
    bool serialises = false;
    bool complete = false; ///< False if it was stopped.
    std::string summary;
    std::vector<Trial> trials; ///< The first is the arm as it is.
};

struct IsolateOptions {
    /// Each is flags, or NAME=value for the environment. Empty: the engine's own suggestions.
    std::vector<std::string> candidates;
    Path out; ///< The recording of the arm as it is. Those of the trials go into a folder beside it.
    bool resume = false;
};

/// Also hears of each trial's runs, in which the arm is always 0.
class IsolateObserver : public RunObserver {
public:
    virtual void trialBegan(const std::vector<std::string>& /*switches*/) {}
    virtual void trialEnded(const Trial&) {}
};

/// Finds the switches that make the study's first arm repeat. A cure that keeps the batch is preferred to a smaller one
/// that serialises. Throws Error if the arm cannot be launched.
Isolation isolate(Study study, const IsolateOptions& options, IsolateObserver& observer, const std::stop_token& stop);

/// The engine's switches for the factors that move this arm's answers.
std::vector<std::string> suggestedSwitches(const Study& study, const Arm& arm, const ArmFindings& findings);

/// The rounds without a difference that rule out, at 99%, the least rate that `seen` makes likely.
std::size_t roundsToConfirm(Share seen);

} // namespace neartie
