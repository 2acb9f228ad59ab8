#pragma once

#include "kit/worker.h"
#include "search/isolate.h"

namespace neartie::ui {

/// Searches for a cure on a worker, and reports its progress as signals on the GUI thread.
class LiveIsolation : public QObject {
    Q_OBJECT
public:
    /// Searches on the study's first arm. The recordings go to `folder`.
    void start(const Study& study, const std::vector<std::string>& candidates, const Path& folder);
    void stop();
    bool running() const { return m_worker.busy(); }

signals:
    void started();
    void trialBegan(const std::vector<std::string>& switches);
    void progressed(const neartie::Progress& progress);
    void trialEnded(const neartie::Trial& trial);
    void stopping();
    /// No server is left. With an `error`, the result is empty.
    void ended(const neartie::Isolation& result, const QString& error);

private:
    class Relay;

    Worker m_worker; ///< Its destructor stops a search that is still going, and waits for the server to end.
};

} // namespace neartie::ui
