#include "kit/worker.h"

#include "kit/strings.h"

#include <QtConcurrentRun>

#include <utility>

namespace neartie::ui {
namespace {

int& busyWorkers() {
    static int count = 0;
    return count;
}

} // namespace

Worker::Worker() {
    m_pool.setMaxThreadCount(1);
    connect(&m_watcher, &QFutureWatcherBase::finished, this, &Worker::finish);
}

Worker::~Worker() {
    cancel();
    m_pool.waitForDone();
    setBusy(false);
}

bool Worker::anyBusy() {
    return busyWorkers() > 0;
}

void Worker::setBusy(bool busy) {
    if (std::exchange(m_busy, busy) != busy)
        busyWorkers() += busy ? 1 : -1;
}

bool Worker::stop() {
    return m_busy && m_stop.request_stop();
}

void Worker::cancel() {
    m_next = {};
    m_cancelled = true;
    stop();
}

void Worker::enqueue(Job job) {
    cancel();
    m_next = std::move(job);
    if (!m_busy)
        startNext();
}

void Worker::startNext() {
    setBusy(true);
    m_cancelled = false;
    m_stop = {};
    m_watcher.setFuture(
        QtConcurrent::run(&m_pool, [job = std::exchange(m_next, {}), token = m_stop.get_token()]() -> Delivery {
            try {
                return job.work(token);
            } catch (const std::exception& error) {
                return [failed = job.failed, message = shownLines(error.what())] { failed(message); };
            }
        }));
}

void Worker::finish() {
    // Taken out of the future, which would otherwise keep the result alive until the next job.
    const Delivery deliver = m_watcher.future().takeResult();
    setBusy(false);
    if (m_next.work)
        startNext();
    else if (!m_cancelled)
        deliver();
}

} // namespace neartie::ui
