#pragma once

#include "base/clock.h"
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
    bool live = false;                   ///< Fill the live feed.
    std::optional<Limits> investigation; ///< Set if prompts and trials will be added.
    std::optional<Seconds> longestStop;  ///< Set if a budget leaves a server less time to stop than its arm does.
    /// If set, it is the answers of this recording's control that are forced.
    std::shared_ptr<const Recording> baseline;
};

/// Whether a run of this study could go on with this recording.
bool canResume(const Recording& recording, const Study& study);

/// Starts the servers of a study and records what is sent to them. It has no plan of its own: whoever holds it decides
/// which server to start, and then which rounds to send.
class Runner {
public:
    /// Checks the study and creates or reopens the recording, so that nothing long comes before an Error.
    Runner(Study study, const RecordingOptions& options);
    ~Runner();

    /// With its sweep expanded and, unlike the recording's, with its secrets.
    const Study& study() const;
    /// Those of the recording, which can be shown.
    const std::vector<Arm>& maskedArms() const;

    /// Gives the prompt's id, after adding it to the study if that does not have it yet.
    PromptId addPrompt(const Prompt& prompt);
    /// The same for a trial of these switches. No session may be open.
    ArmId addTrial(const std::vector<std::string>& switches);

    void putMap(KernelMapPtr map);
    /// A start that is yet to be opened. It must not outlive the runner or the observer.
    std::unique_ptr<Session> newSession(const PlannedStart& start, RunObserver& observer, const std::stop_token& stop);

    /// Opens a session, gives it to `drive`, and ends it. A stop or a failure of the server ends only this start: it is
    /// recorded and returned. Throws Error if the recording cannot be written.
    Status withSession(const PlannedStart& start, RunObserver& observer, const std::stop_token& stop,
                       const std::function<void(Session&)>& drive);

    /// See Recorder::asFile.
    std::string asFile();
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
