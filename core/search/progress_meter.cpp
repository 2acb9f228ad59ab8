#include "search/progress_meter.h"

namespace neartie {

void ProgressMeter::plan(PlannedStart start, const std::vector<Block>& blocks) {
    Work work;
    for (const Block& block : blocks) {
        work.rounds += block.rounds.size();
        for (const PlannedRound& round : block.rounds)
            work.cost += costOf(round);
    }
    m_left[{start.arm, start.pass}] = work;
}

void ProgressMeter::launched(double seconds) {
    m_launchSeconds = seconds;
}

void ProgressMeter::finished(PlannedStart start, const PlannedRound& round, double seconds) {
    Work& left = m_left[{start.arm, start.pass}];
    left = {left.rounds - 1, left.cost - costOf(round), true};
    m_done = {m_done.rounds + 1, m_done.cost + costOf(round)};
    m_roundSeconds += seconds;
}

void ProgressMeter::report(std::string stage) {
    Progress progress{std::move(stage), m_done.rounds, m_done.rounds};
    double seconds = 0;
    for (const auto& [start, left] : m_left) {
        progress.roundsPlanned += left.rounds;
        if (left.rounds > 0 && m_done.rounds > 0)
            seconds += left.cost * m_roundSeconds / m_done.cost + (left.begun ? 0 : m_launchSeconds);
    }
    if (m_done.rounds >= 2)
        progress.secondsLeft = seconds;
    m_observer.progressed(progress);
}

} // namespace neartie
