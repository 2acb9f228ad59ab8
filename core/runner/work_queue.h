#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace neartie {

/// Runs jobs in order on a thread of its own. After one throws, the rest are dropped.
class WorkQueue {
public:
    explicit WorkQueue(std::function<void()> onFailure);

    void post(std::function<void()> job);
    /// Waits for every job, and throws what one threw.
    void finish();

private:
    void work(const std::stop_token& closed);

    std::function<void()> m_onFailure;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::deque<std::function<void()>> m_jobs;
    std::exception_ptr m_failure;
    std::jthread m_thread;
};

} // namespace neartie
