#include "runner/work_queue.h"

namespace neartie {

WorkQueue::WorkQueue(std::function<void()> onFailure)
    : m_onFailure(std::move(onFailure)), m_thread([this](const std::stop_token& closed) { work(closed); }) {}

void WorkQueue::post(std::function<void()> job) {
    const std::scoped_lock lock(m_mutex);
    m_jobs.push_back(std::move(job));
    m_changed.notify_one();
}

void WorkQueue::finish() {
    m_thread.request_stop();
    m_thread.join();
    if (m_failure)
        std::rethrow_exception(m_failure);
}

void WorkQueue::work(const std::stop_token& closed) {
    try {
        for (std::unique_lock lock(m_mutex); m_changed.wait(lock, closed, [this] { return !m_jobs.empty(); });
             lock.lock()) {
            const std::function<void()> job = std::move(m_jobs.front());
            m_jobs.pop_front();
            lock.unlock();
            job();
        }
    } catch (...) {
        m_failure = std::current_exception();
        m_onFailure();
    }
}

} // namespace neartie
