#pragma once

#include "base/clock.h"
#include "store/recorder.h"
#include "store/secrets.h"
#include "search/run.h"

namespace neartie {

/// What the parts of one run share.
struct RunContext {
    const Study& study; ///< With its secrets, unlike the recorder's.
    const RunOptions& options;
    const Masker& masker;
    Recorder& recorder;
    LiveFeed& live;
    RunObserver& observer;
    std::stop_token stop;
    std::uint64_t seed = 0;
    std::size_t startsBefore = 0; ///< Those that the recording had when this run began.
};

/// A start cannot go on, though the run can. Any other Error ends the run.
class StartError : public Error {
public:
    using Error::Error;
};

} // namespace neartie
