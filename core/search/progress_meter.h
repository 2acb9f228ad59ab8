#pragma once

#include "base/clock.h"
#include "probes/plan.h"
#include "runner/observer.h"

#include <map>

namespace neartie {

/// Counts the work of a run, tells the observer, and estimates the time left from the pace so far.
class ProgressMeter {
public:
    /// So many starts run at once, and each may call it from a thread of its own.
    ProgressMeter(RunObserver& observer, int atOnce) : m_observer(observer), m_atOnce(atOnce) {}

    /// Sets, or corrects, what a start has left to do.
    void plan(const PlannedStart& start, const std::map<std::string, PlanSize>& sizes);
    void report(std::string stage);
    void launched(double seconds);
    void finished(const PlannedStart& start, const PlannedRound& round, double seconds);
    double elapsed() const { return secondsSince(m_began); }

private:
    struct Work {
        std::size_t rounds = 0;
        double cost = 0;
        bool begun = false;
    };

    RunObserver& m_observer;
    int m_atOnce;
    std::mutex m_mutex;
    Clock::time_point m_began = Clock::now();
    std::map<std::pair<ArmId, int>, Work> m_left;
    Work m_done;
    double m_roundSeconds = 0;
    double m_launchSeconds = 0;
};

} // namespace neartie
