#include "models/live_run.h"

#include "kit/strings.h"
#include "model/variations.h"

#include <deque>
#include <map>
#include <mutex>
#include <utility>

namespace neartie::ui {

/// Collects what the run's threads report, until the GUI thread takes it.
class LiveRun::Inbox : public RunObserver {
public:
    struct Change {
        ArmId arm{};
        int pass = 0;
        ServerState state = ServerState::Waiting;
        std::string detail;
    };
    struct News {
        std::shared_ptr<Run> run;
        Path path;
        std::vector<Change> changes;
        std::map<ArmId, std::deque<std::string>> lines;
        std::optional<Progress> progress;
    };

    void measure(const Study& study, const Path& folder, const Path& resume, const std::stop_token& stop) {
        if (resume.empty())
            std::filesystem::create_directories(folder);
        const Path path = resume.empty() ? unusedPath(folder, study.name, RecordingExtension) : resume;
        const auto run = std::make_shared<Run>(study, RunOptions{.out = path, .resume = !resume.empty(), .live = true});
        post([&] {
            m_news.run = run;
            m_news.path = path;
        });
        run->execute(*this, stop);
    }

    News take() {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_news, {});
    }

    void serverChanged(ArmId arm, int pass, ServerState state, const std::string& detail) override {
        post([&] { m_news.changes.push_back({arm, pass, state, detail}); });
    }

    void logged(ArmId arm, const std::string& line) override {
        // A server can write faster than a window can show. The recording keeps its own copy.
        constexpr std::size_t mostLines = 500;
        constexpr std::size_t longestLine = 2000;
        post([&] {
            auto& lines = m_news.lines[arm];
            lines.push_back(line.substr(0, longestLine));
            if (lines.size() > mostLines)
                lines.pop_front();
        });
    }

    void progressed(const Progress& progress) override {
        post([&] { m_news.progress = progress; });
    }

private:
    template <typename Write>
    void post(Write write) {
        const std::scoped_lock lock(m_mutex);
        write();
    }

    std::mutex m_mutex;
    News m_news;
};

LiveRun::LiveRun() {
    m_timer.setInterval(66);
    connect(&m_timer, &QTimer::timeout, this, &LiveRun::poll);
}

LiveRun::~LiveRun() = default;

void LiveRun::start(const Study& study, const Path& folder, const Path& resume) {
    if (running())
        return;
    m_study = expandSweep(study);
    m_resumes = !resume.empty();
    m_path.clear();
    m_analyst.cancel();
    m_stale = false;
    m_inbox = std::make_unique<Inbox>();
    m_runner.request([inbox = m_inbox.get(), study = m_study, folder,
                      resume](const std::stop_token& stop) { inbox->measure(study, folder, resume, stop); },
                     [this] { end({}); }, [this](const QString& error) { end(error); });
    m_timer.start();
    emit started();
}

void LiveRun::stop() {
    if (m_runner.stop())
        emit stopping();
}

void LiveRun::forwardNews() {
    const Inbox::News news = m_inbox->take();
    if (news.run) {
        m_run = news.run;
        m_path = news.path;
        emit recordingCreated(m_path);
    }
    for (const auto& [arm, lines] : news.lines) {
        QStringList text;
        for (const std::string& line : lines)
            text << shownLines(line);
        emit logged(arm, text.join('\n'));
    }
    for (const Inbox::Change& change : news.changes)
        emit serverChanged(change.arm, change.pass, change.state, shownLines(change.detail));
    if (m_run)
        for (const LiveUpdate& update : m_run->live().drain())
            emit streamed(update);
    if (news.progress)
        emit progressed(*news.progress);
    m_stale = m_stale || news.progress || !news.changes.empty();
}

void LiveRun::poll() {
    forwardNews();
    // Rounds can come faster than analyses. If each round cancelled the analysis before it, none would be shown.
    if (m_stale && m_run && !m_analyst.busy())
        analyseSoFar();
}

void LiveRun::end(const QString& error) {
    forwardNews();
    if (m_run)
        analyseSoFar();
    m_timer.stop();
    m_run.reset();
    emit ended(m_path, error);
}

void LiveRun::analyseSoFar() {
    m_stale = false;
    m_analyst.request(
        [run = m_run](const std::stop_token& stop) {
            return std::make_shared<const Results>(resultsOf(run->snapshot(), stop));
        },
        [this](const ResultsPtr& results) { emit analysed(results); },
        // The same error comes again, and is shown, when the finished recording is opened.
        [](const QString&) {});
}

} // namespace neartie::ui
