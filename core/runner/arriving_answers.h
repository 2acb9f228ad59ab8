#pragma once

#include "model/recording.h"
#include "runner/live_feed.h"

namespace neartie {

/// The answers of the current round as far as they have come, for watching.
class ArrivingAnswers {
public:
    void apply(const LiveUpdate& update);
    /// Adds those that the recording does not have yet, as answers that were abandoned.
    Recording addedTo(Recording recording) const;

private:
    LiveRound m_round;
    std::map<int, PayloadPtr> m_copies;
};

} // namespace neartie
