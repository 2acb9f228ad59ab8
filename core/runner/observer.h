#pragma once

#include "model/ids.h"

#include <optional>
#include <string>
#include <string_view>

namespace neartie {

enum class ServerState { Waiting, Starting, Ready, Stopping, Stopped, Failed };
std::string_view nameOf(ServerState state);

struct Progress {
    std::string stage; ///< "four slots, start 2: width 4, staggered"
    std::size_t roundsDone = 0;
    std::size_t roundsPlanned = 0; ///< An estimate until every arm's server has been met.
    std::optional<double> secondsLeft;
};

/// Hears of a run as it goes. Calls come from the run's threads and must return at once.
class RunObserver {
public:
    virtual ~RunObserver() = default;
    /// `detail` is the URL when Ready, and the error when Failed.
    virtual void serverChanged(ArmId, int /*pass*/, ServerState, const std::string& /*detail*/) {}
    virtual void logged(ArmId, const std::string& /*line*/) {}
    /// Before each round and at the end. Earlier rounds are committed by then, so a snapshot has them.
    virtual void progressed(const Progress&) {}
};

} // namespace neartie
