#pragma once

#include "runner/runner.h"
#include "search/investigate.h"

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>

namespace neartie {

struct RunOptions {
    Path out; ///< Must not exist, unless resuming.
    bool resume = false;
    std::optional<std::uint64_t> seed;
    /// Repetitions that would not fit are left out of the plan. If the first does not fit, the run is incomplete.
    std::optional<std::chrono::duration<double>> budget;
    bool live = false; ///< Fill the live feed.
    /// If set, the control is investigated, and the study's plan is not followed.
    std::optional<InvestigationOptions> investigation;
    std::shared_ptr<const Recording> baseline; ///< See RecordingOptions.
};

/// One run of a study, by the fixed plan that follows from the study and its seed, or as an investigation.
class Run {
public:
    /// Checks the study and creates or reopens the recording, so that nothing long comes before an Error.
    Run(const Study& study, RunOptions options);

    /// Measures, and returns once every server has ended and the file is closed. Stopping returns normally, and so
    /// does a failed start: the recording tells of both. Throws Error only if the recording cannot be written.
    void execute(RunObserver& observer, std::stop_token stop);

    /// With its sweep expanded and, unlike the recording's, with its folder and its secrets.
    const Study& study() const { return m_runner.study(); }
    /// What is committed so far, but for the traces that end an investigation. Safe from any thread, as the feed is.
    Recording snapshot() const { return m_runner.snapshot(); }
    LiveFeed& live() { return m_runner.live(); }

private:
    RunOptions m_options;
    Runner m_runner;
};

} // namespace neartie
