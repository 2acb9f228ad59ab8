#pragma once

#include "models/live_run.h"

namespace neartie::ui {

class SetupPage;

/// Everything that sends requests to a server: a run, or Setup's test launch.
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

    void startRun(const RunRequest& request);
    /// With the default limits and budget.
    void investigate(const Study& study);
    void stop();
    bool busy() const;

    LiveRun& run() { return m_run; }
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
};

} // namespace neartie::ui
