#pragma once

#include "model/recording.h"
#include "runner/live_feed.h"

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>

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
    virtual void serverChanged(int /*arm*/, int /*pass*/, ServerState, const std::string& /*detail*/) {}
    virtual void logged(int /*arm*/, const std::string& /*line*/) {}
    /// Before each round and at the end. Earlier rounds are committed by then, so a snapshot has them.
    virtual void progressed(const Progress&) {}
};

struct RunOptions {
    Path out; ///< Must not exist, unless resuming.
    bool resume = false;
    std::optional<std::uint64_t> seed;
    /// Repetitions that would not fit are left out of the plan. If the first does not fit, the run is incomplete.
    std::optional<std::chrono::duration<double>> budget;
    bool live = false; ///< Fill the live feed.
};

/// One run of a study.
class Run {
public:
    /// Checks the study and creates or reopens the recording, so that nothing long comes before an Error.
    Run(Study study, RunOptions options);
    ~Run();

    /// Measures, and returns once every server has ended and the file is closed. Stopping returns normally, and so
    /// does a failed start: the recording tells of both. Throws Error only if the recording cannot be written.
    void execute(RunObserver& observer, std::stop_token stop);

    /// What is committed so far. Safe from any thread, as the feed is.
    Recording snapshot() const;
    LiveFeed& live();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace neartie
