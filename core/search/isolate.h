#pragma once

#include "analysis/remedies.h"
#include "search/run.h"

#include <optional>
#include <string>
#include <vector>

namespace neartie {

struct AnalysedRun {
    Recording recording;
    Findings findings;
};

/// One set of switches, tried on fresh starts.
struct Trial {
    std::vector<std::string> switches;
    Verdict verdict = Verdict::Inconclusive;
    bool serialises = false; ///< It repeats, but requests that overlapped before no longer do.
    std::size_t rounds = 0;
    std::size_t starts = 0;
    ArmTimings timings;
    std::vector<Path> recordings;
    std::shared_ptr<const AnalysedRun> lastRun; ///< The one that gave the verdict.
};

struct Isolation {
    /// The smallest set found that makes the arm repeat. Empty if it does already, and nothing if none was found.
    std::optional<std::vector<std::string>> switches;
    bool serialises = false;
    bool complete = false;           ///< False if it was stopped.
    bool requestsOverlapped = false; ///< In the arm as it is.
    bool tooFewRounds = false;       ///< The difference was too rare for a trial to rule it out within the limits.
    std::vector<Trial> trials;       ///< The first is the arm as it is.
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

/// The rounds without a difference that rule out, at 99%, the least rate that `seen` makes likely.
std::size_t roundsToConfirm(Share seen);

} // namespace neartie
