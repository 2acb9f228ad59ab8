#pragma once

#include "kit/worker.h"
#include "models/results.h"
#include "search/run.h"

#include "models/run_request.h"
#include <QTimer>

namespace neartie::ui {

/// Runs a study on a worker, and reports its progress as signals on the GUI thread, at the pace of a timer.
class LiveRun : public QObject {
    Q_OBJECT
public:
    LiveRun();
    /// Stops a run that is still going, and waits for its servers to end.
    ~LiveRun() override;

    /// A new recording takes an unused name in `folder`.
    void start(RunRequest request, const Path& folder);
    void stop();
    /// Ends the earlier steps of the investigation that is going.
    void skipTo(Step step);
    bool running() const { return m_timer.isActive(); }
    /// Its study has its sweep expanded into arms.
    const RunRequest& request() const { return m_request; }
    const Study& study() const { return m_request.study; }
    bool resumes() const { return !m_request.resume.empty(); }
    /// Empty until the recording has been made.
    const Path& path() const { return m_path; }

signals:
    void started();
    void recordingCreated(const neartie::Path& path);
    /// An investigation adds arms as it goes.
    void armsChanged(const std::vector<neartie::Arm>& arms);
    void serverChanged(neartie::ArmId arm, int pass, neartie::ServerState state, const QString& detail);
    void logged(neartie::ArmId arm, const QString& lines);
    void progressed(const neartie::Progress& progress);
    void streamed(const neartie::LiveUpdate& update);
    void analysed(const neartie::ui::ResultsPtr& soFar);
    void stopping();
    /// No server is left. `path` is empty if no recording was made, and `error` if nothing went wrong in writing it.
    void ended(const neartie::Path& path, const QString& error);

private:
    class Inbox;

    void forwardNews();
    void poll();
    void end(const QString& error);
    void analyseSoFar();

    RunRequest m_request;
    Path m_path;
    std::unique_ptr<Inbox> m_inbox;
    std::shared_ptr<Run> m_run;
    bool m_stale = false; ///< Starts or rounds were committed since the last analysis began.
    QTimer m_timer;
    Worker m_analyst;
    Worker m_runner; ///< Last, because its job writes to the inbox.
};

} // namespace neartie::ui
