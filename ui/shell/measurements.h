#pragma once

#include "models/live_isolation.h"
#include "models/live_run.h"

namespace neartie::ui {

class SetupPage;

/// Everything that sends requests to a server: a run, a search for switches, and Setup's test launch.
/// Only one may be going, because a second server would disturb the first.
class Measurements : public QObject {
    Q_OBJECT
public:
    struct LastRun {
        Path recording; ///< Empty until a run has made one.
        Study study;
    };

    /// New recordings go to `folder`.
    Measurements(Path folder, SetupPage& setup);

    void startRun(const Study& study, const Path& resume = {});
    void startSearch(const Study& study, const std::vector<std::string>& candidates);
    void stop();
    bool busy() const;

    LiveRun& run() { return m_run; }
    LiveIsolation& search() { return m_search; }
    const LastRun& lastRun() const { return m_lastRun; }

signals:
    void busyChanged();
    void refused(const QString& reason);
    /// As LiveRun::ended, but after `lastRun` is updated and before `busyChanged`.
    void runEnded(const neartie::Path& recording, const QString& error);

private:
    void endRun(const Path& recording, const QString& error);

    Path m_folder;
    SetupPage& m_setup;
    LastRun m_lastRun;
    LiveRun m_run;
    LiveIsolation m_search;
};

} // namespace neartie::ui
