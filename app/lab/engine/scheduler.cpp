#include "lab/engine/scheduler.h"

#include <algorithm>
#include <utility>

namespace neartie::lab {

void Job::post(Event event) {
    {
        const std::scoped_lock lock(m_mutex);
        m_events.push_back(std::move(event));
    }
    m_posted.notify_one();
}

std::vector<Event> Job::collect(Milliseconds timeout) {
    std::unique_lock lock(m_mutex);
    m_posted.wait_for(lock, timeout, [this] { return !m_events.empty(); });
    return std::exchange(m_events, {});
}

Scheduler::Scheduler(const Weights& weights, const Mechanisms& mechanisms, std::size_t slots, const Pace& pace)
    : m_batch(weights, mechanisms, slots), m_admission(slots, mechanisms.overlapEvery), m_pace(pace), m_slots(slots),
      m_thread([this](const std::stop_token& stop) { run(stop); }) {}

void Scheduler::submit(const std::shared_ptr<Job>& job) {
    const std::scoped_lock lock(m_mutex);
    for (std::size_t index = 0; index < job->generations().size(); ++index)
        m_waiting.push_back({job, index});
    m_arrived.notify_one();
}

std::vector<bool> Scheduler::busySlots() const {
    const std::scoped_lock lock(m_mutex);
    std::vector<bool> busy(m_slots.size());
    std::transform(m_slots.begin(), m_slots.end(), busy.begin(), [](const Task& task) { return task.job != nullptr; });
    return busy;
}

void Scheduler::run(const std::stop_token& stop) {
    for (std::size_t step = 0; !stop.stop_requested(); ++step) {
        if (m_batch.running() == 0) {
            std::unique_lock lock(m_mutex);
            if (!m_arrived.wait(lock, stop, [this] { return !m_waiting.empty(); }))
                return;
            lock.unlock();
            // Lets requests that were sent together begin together.
            std::this_thread::sleep_for(std::max(m_pace.stepTime, Milliseconds(2)));
            step = 0;
        }
        if (step == m_pace.holdAt) {
            std::unique_lock lock(m_mutex);
            m_arrived.wait_for(lock, stop, m_pace.longestHold,
                               [this] { return m_batch.running() + m_waiting.size() >= m_pace.holdFor; });
        }
        const auto began = std::chrono::steady_clock::now();
        updateSlots();
        std::vector<StepOutput> outputs = m_batch.step();
        std::this_thread::sleep_for(m_pace.stepTime - (std::chrono::steady_clock::now() - began));
        deliver(std::move(outputs));
    }
}

void Scheduler::updateSlots() {
    const std::scoped_lock lock(m_mutex);
    for (std::size_t slot = 0; slot < m_slots.size(); ++slot) {
        if (m_slots[slot].job && m_slots[slot].job->cancelled()) {
            m_batch.release(slot);
            m_slots[slot] = {};
        }
    }
    const std::size_t limit = m_admission.nextLimit(m_batch.running(), m_waiting.size());
    for (; !m_waiting.empty() && m_batch.running() < limit; m_waiting.pop_front()) {
        Task& task = m_waiting.front();
        task.admitted = std::chrono::steady_clock::now();
        if (!task.job->cancelled())
            m_slots[m_batch.admit(task.job->generations()[task.index])] = task;
    }
}

/// Under one lock, so that a client that has its last token never finds its slot busy.
void Scheduler::deliver(std::vector<StepOutput> outputs) {
    const std::scoped_lock lock(m_mutex);
    const auto now = std::chrono::steady_clock::now();
    for (StepOutput& output : outputs) {
        const Task task = output.last ? std::exchange(m_slots[output.slot], {}) : m_slots[output.slot];
        task.job->post({task.index, std::move(output), now - task.admitted});
    }
}

} // namespace neartie::lab
