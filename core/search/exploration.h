#pragma once

// The bench: one server that stays warm, and rounds that the user asks for one by one.
//
// Its rounds make a recording of their own, which is kept inside the recording that the user came from. So no analysis
// of that recording can see them.

#include "analysis/tries.h"
#include "runner/runner.h"

#include <mutex>

namespace neartie {

/// The arm that a bench is about.
struct BenchSource {
    Study study; ///< With its secrets.
    ArmId arm{}; ///< Not a trial.
    Path recording;
};

/// Why these prompts cannot be tried at the bench. Empty if they can.
std::string obstacleToExploring(const Study& study);
/// The settings that come closest to the conditions of this answer. A trial's switches are among them.
BenchSettings settingsLike(const Recording& recording, AnswerId answer);
BenchSettings firstSettingsFor(const Study& study);
/// A study that measures these settings properly.
Study studyToConfirm(const BenchSource& source, const BenchSettings& settings);
/// Makes a recording in which nothing is measured, for a bench that has no other. Throws Error.
void createRecordingForTries(const Study& study, const Path& file);
/// The bench's own recording, as it was last kept. Empty if there is none. Throws Error.
std::optional<Recording> keptTries(const BenchSource& source);

/// For one thread at a time, but for the members that say otherwise.
class Exploration {
public:
    /// Goes on after the tries that the source's recording has. Starts nothing. Throws Error.
    Exploration(BenchSource source, RunObserver& observer);
    ~Exploration();

    /// Sends one try, to a server that is started first if these switches need that. The observer hears if the server
    /// fails. Throws Error if the try cannot be kept.
    void ask(const BenchSettings& settings, const std::stop_token& abandon);
    /// Stops the server.
    void rest();

    // These are safe from any thread.
    /// Ends an `ask` that is going, and its server too.
    void interrupt();
    Recording snapshot() const { return m_runner.snapshot(); }
    LiveFeed& live() { return m_runner.live(); }

private:
    void open(const std::vector<std::string>& switches, const std::stop_token& abandon);
    void sendTry(const BenchSettings& settings, const std::stop_token& abandon);
    void endStart(Status status, std::string_view error = {});
    void keep();

    BenchSource m_source;
    RunObserver& m_observer;
    TemporaryFolder m_folder;
    Runner m_runner;
    std::unique_ptr<Session> m_session;
    std::vector<std::string> m_switches;     ///< Of that session.
    std::map<PromptId, Seconds> m_soloTimes; ///< Of the prompts that it has surely answered alone.
    bool m_mayBeBusy = false;                ///< Its last round had an answer that did not end.
    std::mutex m_mutex;
    std::stop_source m_halt;
};

} // namespace neartie
