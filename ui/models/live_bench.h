#pragma once

#include "kit/worker.h"
#include "models/results.h"
#include "runner/arriving_answers.h"
#include "search/exploration.h"

#include <QElapsedTimer>
#include <QTimer>

namespace neartie::ui {

/// The bench's tries so far, for views that follow a Selection.
struct TriesResults {
    ResultsPtr results;
    TriesFindings found;
};

/// Runs an Exploration on a worker, and reports on the GUI thread.
class LiveBench : public QObject {
    Q_OBJECT

public:
    static constexpr std::chrono::minutes UsualIdleTime{5};

    LiveBench();
    /// Waits for the server to end.
    ~LiveBench() override;

    /// Stops the server of the last source, and shows the tries that this one has. Starts nothing. A source without a
    /// recording gets a new one in `folder` at its first try.
    void open(BenchSource source, const Path& folder);
    /// A try that is going is abandoned.
    void ask(const BenchSettings& settings);
    void rest();
    void setIdleTime(std::chrono::milliseconds time) { m_idle.setInterval(time); }

    const BenchSource& source() const;
    /// Whether its server may be running.
    bool isWarm() const { return m_isWarm; }
    bool isAsking() const { return m_isAsking; }
    const TriesResults& tries() const { return m_tries; }

signals:
    void opened();
    void recordingCreated(const neartie::Path& path);
    void triesChanged();
    void serverChanged(neartie::ServerState state, const QString& detail);
    /// `isWarm` or `isAsking` has changed.
    void activityChanged();
    void failed(const QString& message);

private:
    struct Desk;

    void poll();
    void showTries(Recording recording);
    void endJob(const QString& error = {});

    std::shared_ptr<const BenchSource> m_source = std::make_shared<const BenchSource>();
    std::unique_ptr<Desk> m_desk;
    TriesResults m_tries;
    ArrivingAnswers m_arriving;
    bool m_isWarm = false, m_isAsking = false;
    bool m_hasNewTokens = false;
    QElapsedTimer m_sinceShown; ///< Invalid until the first token of a try has been shown.
    QTimer m_poller, m_idle;
    Worker m_reader;
    Worker m_worker; ///< Last, because its jobs use the desk.
};

} // namespace neartie::ui
