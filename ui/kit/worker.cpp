#include "kit/worker.h"

#include "kit/strings.h"

#include <memory>
#include <utility>

namespace neartie::ui {
namespace {

/// Every undelivered job holds a copy.
const std::shared_ptr<int>& jobTicket() {
    static const auto ticket = std::make_shared<int>();
    return ticket;
}

} // namespace

bool Worker::anyBusy() {
    return jobTicket().use_count() > 1;
}

void Worker::cancel() {
    m_next = {};
    m_thread.request_stop();
}

void Worker::enqueue(Job job) {
    cancel();
    m_next = std::move(job);
    if (!busy())
        startNext();
}

void Worker::startNext() {
    m_thread = std::jthread([this, job = std::exchange(m_next, {}), ticket = jobTicket()](const std::stop_token& stop) {
        Delivery delivery;
        try {
            delivery = job.work(stop);
        } catch (const std::exception& error) {
            delivery = [failed = job.failed, message = shownLines(error.what())] { failed(message); };
        }
        QMetaObject::invokeMethod(
            this, [this, ticket, delivery = std::move(delivery)] { finish(delivery); }, Qt::QueuedConnection);
    });
}

void Worker::finish(const Delivery& delivery) {
    const bool stale = m_thread.get_stop_token().stop_requested();
    m_thread.join();
    if (m_next.work)
        startNext();
    if (!stale)
        delivery();
}

} // namespace neartie::ui
