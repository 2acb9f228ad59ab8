#pragma once

#include "lab/engine/admission.h"
#include "lab/engine/batch.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

namespace neartie::lab {

using Milliseconds = std::chrono::duration<double, std::milli>;

struct Event {
    std::size_t index = 0; ///< Which of the job's generations.
    StepOutput output;
    Milliseconds sinceAdmission{};
};

/// One HTTP request's generations, and the mailbox through which their tokens reach its thread.
class Job {
public:
    explicit Job(std::vector<Generation> generations) : m_generations(std::move(generations)) {}

    const std::vector<Generation>& generations() const { return m_generations; }
    void post(Event event);
    /// All events so far. Empty if none came in time.
    std::vector<Event> collect(Milliseconds timeout);
    void cancel() { m_cancelled = true; }
    bool cancelled() const { return m_cancelled; }

private:
    std::vector<Generation> m_generations;
    std::atomic_bool m_cancelled = false;
    std::mutex m_mutex;
    std::condition_variable m_posted;
    std::vector<Event> m_events;
};

/// When steps run. A hold makes requests share a step however busy the machine is.
struct Pace {
    Milliseconds stepTime{2};
    std::size_t holdFor = 0; ///< How many requests a held step waits for.
    std::size_t holdAt = 0;  ///< Which step is held, counted from the first after the server was idle.
    Milliseconds longestHold{250};
};

/// Runs the batch on one thread, at a pace that lets requests overlap.
class Scheduler {
public:
    Scheduler(const Weights& weights, const Mechanisms& mechanisms, std::size_t slots, const Pace& pace);

    /// Queues all of a job's generations at once.
    void submit(const std::shared_ptr<Job>& job);
    std::vector<bool> busySlots() const;

private:
    struct Task {
        std::shared_ptr<Job> job; ///< Null in a free slot.
        std::size_t index = 0;
        std::chrono::steady_clock::time_point admitted;
    };

    void run(const std::stop_token& stop);
    void updateSlots();
    void deliver(std::vector<StepOutput> outputs);

    Batch m_batch;
    Admission m_admission;
    Pace m_pace;
    mutable std::mutex m_mutex;
    std::condition_variable_any m_arrived;
    std::deque<Task> m_waiting;
    std::vector<Task> m_slots;
    std::jthread m_thread;
};

} // namespace neartie::lab
