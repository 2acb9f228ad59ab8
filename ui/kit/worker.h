#pragma once

#include <QFutureWatcher>
#include <QThreadPool>

#include <functional>
#include <stop_token>
#include <type_traits>

namespace neartie::ui {

/// Runs one job at a time off the GUI thread. The latest request wins: an earlier job is told to stop, and its result
/// is dropped. A job must own what it reads, or read only what outlives the Worker.
class Worker : public QObject {
public:
    using Failure = std::function<void(const QString& message)>;

    Worker();
    /// Cancels the job, and waits for it to end.
    ~Worker() override;

    /// `work` takes a stop token. `done` gets its result, if it has one, and `failed` its error, on the GUI thread.
    template <typename Work, typename Done>
    void request(Work work, Done done, Failure failed) {
        enqueue({[work = std::move(work), done = std::move(done)](const std::stop_token& stop) -> Delivery {
                     if constexpr (std::is_void_v<decltype(work(stop))>) {
                         work(stop);
                         return done;
                     } else {
                         return [done, result = work(stop)] { done(result); };
                     }
                 },
                 std::move(failed)});
    }
    /// Tells the job to stop, and drops its result.
    void cancel();
    /// Tells the job to stop, but still delivers its result. False if there is no job, or it was told already.
    bool stop();
    bool busy() const { return m_busy; }
    /// Whether any worker has a job that is not delivered yet. For the GUI thread.
    static bool anyBusy();

private:
    using Delivery = std::function<void()>;
    struct Job {
        std::function<Delivery(const std::stop_token&)> work;
        Failure failed;
    };

    void enqueue(Job job);
    void startNext();
    void finish();
    void setBusy(bool busy);

    Job m_next;
    bool m_busy = false;
    bool m_cancelled = false;
    std::stop_source m_stop;
    QFutureWatcher<Delivery> m_watcher;
    /// Qt's global pool has one thread a core, so on a small machine a run would hold up every other job.
    QThreadPool m_pool;
};

} // namespace neartie::ui
