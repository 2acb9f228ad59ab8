#include "models/live_bench.h"

#include "kit/strings.h"
#include "search/trace_run.h"

namespace neartie::ui {

/// What the worker's jobs share with the GUI thread.
struct LiveBench::Desk : RunObserver {
    using Change = std::pair<ServerState, std::string>;

    void serverChanged(ArmId /*arm*/, int /*pass*/, ServerState state, const std::string& detail) override {
        const std::scoped_lock lock(mutex);
        changes.emplace_back(state, detail);
    }

    /// Null unless it is of this source.
    std::shared_ptr<Exploration> explorationOf(const std::shared_ptr<const BenchSource>& wanted) {
        const std::scoped_lock lock(mutex);
        return wanted == source ? exploration : nullptr;
    }

    void interrupt() {
        const std::scoped_lock lock(mutex);
        if (exploration)
            exploration->interrupt();
    }

    // These two are for the worker.
    void rest() {
        if (exploration)
            exploration->rest();
    }

    Exploration& turnTo(const std::shared_ptr<const BenchSource>& wanted) {
        if (wanted == source)
            return *exploration;
        rest();
        requireUnmasked(wanted->study, wanted->arm, "run", wanted->recording);
        if (!exists(wanted->recording)) {
            create_directories(wanted->recording.parent_path());
            createRecordingForTries(wanted->study, wanted->recording);
            const std::scoped_lock lock(mutex);
            created = wanted->recording;
        }
        const auto made = std::make_shared<Exploration>(*wanted, *this);
        const std::scoped_lock lock(mutex);
        source = wanted;
        return *(exploration = made);
    }

    std::mutex mutex;
    std::vector<Change> changes;
    Path created;
    std::shared_ptr<const BenchSource> source;
    std::shared_ptr<Exploration> exploration;
};

LiveBench::LiveBench() : m_desk(std::make_unique<Desk>()) {
    m_poller.setInterval(5);
    m_poller.setTimerType(Qt::PreciseTimer);
    m_idle.setInterval(UsualIdleTime);
    m_idle.setSingleShot(true);
    connect(&m_poller, &QTimer::timeout, this, &LiveBench::poll);
    connect(&m_idle, &QTimer::timeout, this, &LiveBench::rest);
}

LiveBench::~LiveBench() {
    m_worker.cancel();
    m_desk->interrupt();
}

const BenchSource& LiveBench::source() const {
    return *m_source;
}

void LiveBench::open(BenchSource source, const Path& folder) {
    const bool isSame =
        source.recording == m_source->recording && source.arm == m_source->arm && !source.recording.empty();
    if (!isSame) {
        rest();
        if (source.recording.empty())
            source.recording = unusedPath(folder, source.study.name, RecordingExtension);
        m_source = std::make_shared<const BenchSource>(std::move(source));
        m_arriving = {};
        showTries({.study = m_source->study});
        m_reader.request(
            [kept = m_source](const std::stop_token&) {
                return exists(kept->recording) ? keptTries(*kept) : std::nullopt;
            },
            [this](const std::optional<Recording>& kept) {
                if (kept && m_tries.found.tries.empty())
                    showTries(*kept);
            },
            [this](const QString& error) { emit failed(error); });
    }
    emit opened();
}

void LiveBench::ask(const BenchSettings& settings) {
    m_isWarm = m_isAsking = true;
    m_idle.stop();
    m_sinceShown.invalidate();
    m_worker.request([desk = m_desk.get(), source = m_source,
                      settings](const std::stop_token& abandon) { desk->turnTo(source).ask(settings, abandon); },
                     [this] { endJob(); }, [this](const QString& error) { endJob(error); });
    m_poller.start();
    emit activityChanged();
}

void LiveBench::rest() {
    if (!m_isWarm)
        return;
    m_isAsking = false;
    m_idle.stop();
    m_worker.stop();
    m_desk->interrupt();
    const auto rested = [this](const QString& error) {
        m_isWarm = false;
        endJob(error);
    };
    m_worker.request([desk = m_desk.get()](const std::stop_token&) { desk->rest(); }, [rested] { rested({}); }, rested);
    m_poller.start();
    emit activityChanged();
}

void LiveBench::endJob(const QString& error) {
    m_isAsking = false;
    poll();
    m_poller.stop();
    if (const std::shared_ptr<Exploration> exploration = m_desk->explorationOf(m_source))
        showTries(exploration->snapshot());
    if (m_isWarm)
        m_idle.start();
    if (!error.isEmpty())
        emit failed(error);
    emit activityChanged();
}

void LiveBench::poll() {
    // Drawing every token would take a core from the server.
    constexpr qint64 MillisecondsBetweenDrawings = 120;
    std::unique_lock lock(m_desk->mutex);
    const std::vector<Desk::Change> changes = std::exchange(m_desk->changes, {});
    const Path created = std::exchange(m_desk->created, {});
    lock.unlock();
    if (!created.empty())
        emit recordingCreated(created);
    for (const auto& [state, detail] : changes)
        emit serverChanged(state, shownLines(detail));

    const std::shared_ptr<Exploration> exploration = m_desk->explorationOf(m_source);
    for (const LiveUpdate& update : exploration ? exploration->live().drain() : std::vector<LiveUpdate>()) {
        m_arriving.apply(update);
        m_hasNewTokens = m_hasNewTokens || std::ranges::any_of(update.copies, [](const LiveTokens& each) {
                             return !each.tokens.empty();
                         });
    }
    if (m_isAsking && m_hasNewTokens &&
        (!m_sinceShown.isValid() || m_sinceShown.hasExpired(MillisecondsBetweenDrawings))) {
        showTries(m_arriving.addedTo(exploration->snapshot()));
        m_sinceShown.start();
    }
}

void LiveBench::showTries(Recording recording) {
    m_hasNewTokens = false;
    m_tries.found = analyseTries(recording);
    m_tries.results = std::make_shared<const Results>(
        Results{.recording = std::move(recording), .findings = m_tries.found.findings, .isArriving = m_isAsking});
    emit triesChanged();
}

} // namespace neartie::ui
