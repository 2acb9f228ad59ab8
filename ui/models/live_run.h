#pragma once

#include "kit/worker.h"
#include "models/results.h"
#include "search/run.h"

#include <QTimer>

namespace neartie::ui {

/// Runs a study on a worker, and reports its progress as signals on the GUI thread, at the pace of a timer.
class LiveRun : public QObject {
    Q_OBJECT
public:
    LiveRun();
    /// Stops a run that is still going, and waits for its servers to end.
    ~LiveRun() override;

    /// The recording takes an unused name in `folder`, unless there is one to `resume`.
    void start(const Study& study, const Path& folder, const Path& resume = {});
    void stop();
    bool running() const { return m_timer.isActive(); }
    /// The study that is run, with its sweep expanded into arms.
    const Study& study() const { return m_study; }
    bool resumes() const { return m_resumes; }

signals:
    void started();
    void recordingCreated(const neartie::Path& path);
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

    Study m_study;
    Path m_path;
    bool m_resumes = false;
    std::unique_ptr<Inbox> m_inbox;
    std::shared_ptr<Run> m_run;
    bool m_stale = false; ///< Starts or rounds were committed since the last analysis began.
    QTimer m_timer;
    Worker m_analyst;
    Worker m_runner; ///< Last, because its job writes to the inbox.
};

} // namespace neartie::ui
