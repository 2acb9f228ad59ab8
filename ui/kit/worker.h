#pragma once

#include <QObject>

#include <functional>
#include <thread>

namespace neartie::ui {

/// Runs one job at a time off the GUI thread. The latest request wins: an earlier one is told to stop, and its result
/// is dropped. A job must own what it reads.
class Worker : public QObject {
public:
    using Failure = std::function<void(const QString& message)>;

    /// `work` takes a stop token. `done` gets its result, and `failed` its error, on the GUI thread.
    template <typename Work, typename Done>
    void request(Work work, Done done, Failure failed) {
        enqueue({[work = std::move(work), done = std::move(done)](const std::stop_token& stop) -> Delivery {
                     return [done, result = work(stop)] { done(result); };
                 },
                 std::move(failed)});
    }
    void cancel();
    bool busy() const { return m_thread.joinable(); }
    /// Whether any worker has a job that is not delivered yet.
    static bool anyBusy();

private:
    using Delivery = std::function<void()>;
    struct Job {
        std::function<Delivery(const std::stop_token&)> work;
        Failure failed;
    };

    void enqueue(Job job);
    void startNext();
    void finish(const Delivery& delivery);

    Job m_next;
    std::jthread m_thread;
};

} // namespace neartie::ui
