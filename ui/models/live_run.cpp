#include "models/live_run.h"

#include "kit/strings.h"
#include "model/variations.h"
#include "search/investigate.h"
#include "search/trace_run.h"
#include "store/recording_file.h"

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
        Study study;
        std::vector<Arm> arms;
        std::vector<Change> changes;
        std::map<ArmId, std::deque<std::string>> lines;
        std::optional<Progress> progress;
    };

    void trace(const RunRequest& request, const std::stop_token& stop) try {
        tracePair(request.study, request.resume, {request.trace.value()}, *this, stop);
    } catch (const Cancelled&) {
        // The recording is as it was, and is opened again.
    }

    void measure(const RunRequest& request, const Path& folder, const std::stop_token& stop) {
        if (request.trace)
            return trace(request, stop);
        RunOptions options{.out = request.resume,
                           .resume = !request.resume.empty(),
                           .budget = request.budget,
                           .live = true,
                           .investigation = request.investigation};
        // Two studies must not be mixed in one recording, so one that was edited too far gets a new one.
        if (std::error_code ignored; options.resume && !request.investigation && exists(options.out, ignored))
            options.resume = canResume(RecordingFile(options.out).load(), request.study);
        if (!options.resume) {
            std::filesystem::create_directories(folder);
            options.out = unusedPath(folder, request.study.name, RecordingExtension);
        }
        Study study = request.study;
        if (request.investigation) {
            study = studyToInvestigate(study, options.resume ? std::optional(options.out) : std::nullopt);
            options.budget = request.budget.value_or(Seconds(DefaultBudgetSeconds));
        }
        const auto run = std::make_shared<Run>(study, options);
        post([&] {
            m_news.run = run;
            m_news.path = options.out;
            m_news.study = study;
        });
        run->execute(*this, stop);
    }

    News take() {
        const std::scoped_lock lock(m_mutex);
        return std::exchange(m_news, {});
    }

    void armsChanged(const std::vector<Arm>& arms) override {
        post([&] { m_news.arms = arms; });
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

void LiveRun::start(RunRequest request, const Path& folder) {
    if (running())
        return;
    m_request = std::move(request);
    // The options may be those of an earlier run, in which steps were skipped.
    if (m_request.investigation)
        m_request.investigation->skipTo = InvestigationOptions().skipTo;
    m_request.study = expandSweep(m_request.study);
    m_path = m_request.trace ? m_request.resume : Path();
    m_analyst.cancel();
    m_stale = false;
    m_inbox = std::make_unique<Inbox>();
    m_runner.request([inbox = m_inbox.get(), request = m_request,
                      folder](const std::stop_token& stop) { inbox->measure(request, folder, stop); },
                     [this] { end({}); }, [this](const QString& error) { end(error); });
    m_timer.start();
    emit started();
}

void LiveRun::stop() {
    if (m_runner.stop())
        emit stopping();
}

void LiveRun::skipTo(Step step) {
    if (m_request.investigation)
        *m_request.investigation->skipTo = step;
}

void LiveRun::forwardNews() {
    // The feed is drained first, so that the news has the arm of every round in it.
    const std::vector<LiveUpdate> updates = m_run ? m_run->live().drain() : std::vector<LiveUpdate>();
    const Inbox::News news = m_inbox->take();
    if (news.run) {
        m_run = news.run;
        m_path = news.path;
        m_request.study = news.study;
        emit recordingCreated(m_path);
    }
    if (!news.arms.empty())
        emit armsChanged(news.arms);
    for (const auto& [arm, lines] : news.lines) {
        QStringList text;
        for (const std::string& line : lines)
            text << shownLines(line);
        emit logged(arm, text.join('\n'));
    }
    for (const Inbox::Change& change : news.changes)
        emit serverChanged(change.arm, change.pass, change.state, shownLines(change.detail));
    for (const LiveUpdate& update : updates)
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
    // If the run was over before the first poll, only the second of these has its feed.
    forwardNews();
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
