#pragma once

#include "models/live_bench.h"
#include "models/live_run.h"

namespace neartie::ui {

class SetupPage;

/// Everything that sends requests to a server: a run, the bench, or Setup's test launch.
/// Only one may be going, because a second server would disturb the first.
class Measurements : public QObject {
    Q_OBJECT
public:
    struct LastRun {
        Path recording; ///< Empty until a run has made one.
        Study study;
        std::optional<InvestigationOptions> investigation;
    };

    /// New recordings go to `folder`.
    Measurements(Path folder, SetupPage& setup);

    /// With the budget and the limits that Setup has. It first stops the bench's server.
    void startRun(const RunRequest& request);

    void investigate(const Study& study);
    void askAtBench(const BenchSettings& settings);
    void stop();
    /// A run or a test launch is going, or about to. A warm bench does not count.
    bool busy() const;
    LiveBench& bench() { return m_bench; }
    const Path& folder() const { return m_folder; }

    LiveRun& run() { return m_run; }
    const LastRun& lastRun() const { return m_lastRun; }

signals:
    void busyChanged();
    void refused(const QString& reason);
    /// As LiveRun::ended, but after `lastRun` is updated and before `busyChanged`.
    void runEnded(const neartie::Path& recording, const QString& error);

private:
    /// Tells the user if so.
    bool refusesAsBusy();
    void startWaitingRun();
    void endRun(const Path& recording, const QString& error);

    Path m_folder;
    SetupPage& m_setup;
    LastRun m_lastRun;
    std::optional<RunRequest> m_waiting; ///< Until the bench's server has ended.
    LiveRun m_run;
    LiveBench m_bench;
};

} // namespace neartie::ui
