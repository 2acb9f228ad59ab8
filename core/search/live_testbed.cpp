#include "search/live_testbed.h"

#include "search/map_run.h"

#include <utility>

namespace neartie {

ArmId LiveTestbed::addTrial(const std::vector<std::string>& switches) {
    const ArmId id = m_runner.addTrial(switches);
    m_observer.armsChanged(m_runner.maskedArms());
    return id;
}

void LiveTestbed::mapKernels(double seconds) {
    m_runner.putMap(measureKernelMap(study(), snapshot(), Seconds(seconds), m_observer, m_stop));
}

void LiveTestbed::open(PlannedStart start) {
    throwIfStopped(m_stop);
    // Trials are compared with the control, so all keep to one node.
    for (const Start& earlier : m_runner.study().arms.front().slurm ? snapshot().starts : IdVector<StartId, Start>())
        if (!earlier.node().empty())
            start.node = earlier.node();
    m_session = m_runner.newSession(start, m_observer, m_stop);
    endingTheStartIfThatThrows([&] { m_session->open(); });
}

std::optional<SentRound> LiveTestbed::send(const PlannedRound& round, const std::string& block) {
    std::optional<SentRound> sent;
    endingTheStartIfThatThrows([&] { sent = m_session->send(round, block); });
    return sent;
}

void LiveTestbed::end(Status status, std::string_view error) {
    if (const std::unique_ptr<Session> session = std::exchange(m_session, nullptr))
        session->end(status, error);
}

void LiveTestbed::endingTheStartIfThatThrows(const std::function<void()>& work) {
    try {
        work();
    } catch (const Cancelled&) {
        end(Status::Stopped);
        throw;
    } catch (const StartError& failure) {
        end(Status::Failed, failure.what());
        throw;
    }
}

} // namespace neartie
