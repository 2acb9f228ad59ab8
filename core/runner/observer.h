#pragma once

#include "model/study.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neartie {

enum class ServerState { Waiting, Queued, Starting, Ready, Stopping, Stopped, Failed };
std::string_view nameOf(ServerState state);

/// The steps of an investigation, in order.
enum class Step { Find, Show, Shrink, Cure, Trace };
std::string_view nameOf(Step step);

struct StepProgress {
    Step step = Step::Find;
    double done = 0; ///< From 0 to 1.
    std::optional<double> secondsLeft;
};

struct Progress {
    std::string stage; ///< "four slots, start 2: width 4, staggered"
    std::size_t roundsDone = 0;
    std::size_t roundsPlanned = 0; ///< An estimate until every arm's server has been met. An investigation has no plan.
    std::optional<double> secondsLeft; ///< For an investigation, what is left of its budget.
    std::optional<StepProgress> step;  ///< Set by an investigation.
};

/// Hears of a run as it goes. Calls come from the run's threads and must return at once.
class RunObserver {
public:
    virtual ~RunObserver() = default;
    /// The arms with their secrets masked, before the first start and again whenever a trial is added.
    virtual void armsChanged(const std::vector<Arm>&) {}
    /// `detail` is Slurm's reason when Queued, the URL when Ready, and the error when Failed.
    virtual void serverChanged(ArmId, int /*pass*/, ServerState, const std::string& /*detail*/) {}
    virtual void logged(ArmId, const std::string& /*line*/) {}
    /// Before each round and at the end. Earlier rounds are committed by then, so a snapshot has them.
    virtual void progressed(const Progress&) {}
};

} // namespace neartie
