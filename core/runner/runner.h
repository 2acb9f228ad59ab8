#pragma once

#include "probes/plan.h"
#include "runner/live_feed.h"
#include "runner/observer.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

namespace neartie {

class Session;

struct RecordingOptions {
    Path out; ///< Must not exist, unless resuming.
    bool resume = false;
    std::optional<std::uint64_t> seed;
    bool live = false; ///< Fill the live feed.
};

/// Starts the servers of a study and records what is sent to them. It has no plan of its own: whoever holds it decides
/// which server to start, and then which rounds to send.
class Runner {
public:
    /// Checks the study and creates or reopens the recording, so that nothing long comes before an Error.
    Runner(Study study, const RecordingOptions& options);
    ~Runner();

    /// With its sweep expanded and, unlike the recording's, with its secrets.
    const Study& study() const;

    /// Launches the arm's server or attaches to it, gives `drive` the session, and ends the server. A stop or a failure
    /// of the server ends only this start: it is recorded and returned. Throws Error if the recording cannot be
    /// written.
    Status withSession(PlannedStart start, RunObserver& observer, const std::stop_token& stop,
                       const std::function<void(Session&)>& drive);

    /// Records how the run ended, and closes the file.
    void finish(Status status, const std::string& error = {});

    /// What is committed so far. Safe from any thread, as the feed is.
    Recording snapshot() const;
    LiveFeed& live();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace neartie
