#include "search/progress_meter.h"

namespace neartie {

void ProgressMeter::plan(const PlannedStart& start, const std::map<std::string, PlanSize>& sizes) {
    Work work;
    for (const auto& [probe, size] : sizes)
        work = {work.rounds + size.rounds, work.cost + size.cost};
    const std::scoped_lock lock(m_mutex);
    m_left[{start.arm, start.pass}] = work;
}

void ProgressMeter::launched(double seconds) {
    const std::scoped_lock lock(m_mutex);
    m_launchSeconds = seconds;
}

void ProgressMeter::finished(const PlannedStart& start, const PlannedRound& round, double seconds) {
    const std::scoped_lock lock(m_mutex);
    Work& left = m_left[{start.arm, start.pass}];
    left = {std::max<std::size_t>(left.rounds, 1) - 1, left.cost - costOf(round), true};
    m_done = {m_done.rounds + 1, m_done.cost + costOf(round)};
    m_roundSeconds += seconds;
}

void ProgressMeter::report(std::string stage) {
    const std::scoped_lock lock(m_mutex);
    Progress progress{std::move(stage), m_done.rounds, m_done.rounds};
    double seconds = 0;
    for (const auto& [start, left] : m_left) {
        progress.roundsPlanned += left.rounds;
        if (left.rounds > 0 && m_done.rounds > 0)
            seconds += left.cost * m_roundSeconds / m_done.cost + (left.begun ? 0 : m_launchSeconds);
    }
    if (m_done.rounds >= 2)
        progress.secondsLeft = seconds / m_atOnce;
    m_observer.progressed(progress);
}

} // namespace neartie
