#pragma once

#include "base/clock.h"
#include "probes/plan.h"
#include "runner/observer.h"

#include <map>

namespace neartie {

/// Counts the work of a run, tells the observer, and estimates the time left from the pace so far.
class ProgressMeter {
public:
    explicit ProgressMeter(RunObserver& observer) : m_observer(observer) {}

    /// Sets, or corrects, what a start has left to do.
    void plan(PlannedStart start, const std::vector<Block>& blocks);
    void report(std::string stage);
    void launched(double seconds);
    void finished(PlannedStart start, const PlannedRound& round, double seconds);
    double elapsed() const { return secondsSince(m_began); }

private:
    struct Work {
        std::size_t rounds = 0;
        double cost = 0;
        bool begun = false;
    };

    RunObserver& m_observer;
    Clock::time_point m_began = Clock::now();
    std::map<std::pair<ArmId, int>, Work> m_left;
    Work m_done;
    double m_roundSeconds = 0;
    double m_launchSeconds = 0;
};

} // namespace neartie
