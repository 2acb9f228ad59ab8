#pragma once

#include "base/clock.h"
#include "masking/masker.h"
#include "runner/live_feed.h"
#include "runner/observer.h"
#include "store/recorder.h"

#include <stop_token>

namespace neartie {

/// What the parts of a session share.
struct RunContext {
    const Study& study; ///< With its secrets, unlike the recorder's.
    const Masker& masker;
    Recorder& recorder;
    LiveFeed* live = nullptr; ///< Null if nobody watches.
    RunObserver& observer;
    std::stop_token stop;
    std::size_t startsBefore = 0;                            ///< Those that the recording had when this run began.
    std::function<void(std::vector<Prompt>)> replacePrompts; ///< Only before the first round.
    std::optional<Seconds> longestStop;                      ///< See RecordingOptions.
    const Recording* baseline = nullptr;                     ///< The same.
};

/// A start cannot go on, though the run can. Any other Error ends the run.
class StartError : public Error {
public:
    using Error::Error;
};

} // namespace neartie
