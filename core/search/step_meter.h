#pragma once

#include "runner/observer.h"
#include "search/testbed.h"
#include <atomic>
#include <memory>

namespace neartie {

/// Shares an investigation's time among its steps, and tells the observer how far each has come.
class StepMeter {
public:
    /// `budget` is in seconds, and may be infinite.
    StepMeter(const Testbed& testbed, RunObserver& observer, double budget)
        : m_testbed(testbed), m_observer(observer), m_budget(budget) {}

    /// See InvestigationOptions::skipTo.
    void skipBy(std::shared_ptr<const std::atomic<Step>> skipTo) { m_skipTo = std::move(skipTo); }

    /// The step may take this share of the time that is left.
    void begin(Step step, double share);
    double share() const { return m_share; }
    /// Changes that share.
    void allow(double share) { m_share = share; }
    double secondsLeftInStep() const;
    /// How much of its time the step has used, from 0 to 1.
    double shareOfStepUsed() const;

    /// The step has done so many of its parts. Their number may grow.
    void advance(std::size_t done, std::size_t of);
    void countRound() { ++m_rounds; }
    void report(const std::string& arm, const PlannedStart& start, const std::string& what);

private:
    double secondsOfStep() const { return m_skipTo && m_step < *m_skipTo ? 0 : m_share * (m_budget - m_began); }

    const Testbed& m_testbed;
    RunObserver& m_observer;
    double m_budget;
    std::shared_ptr<const std::atomic<Step>> m_skipTo;
    Step m_step = Step::Find;
    double m_share = 1;
    double m_began = 0;
    double m_done = 0;
    std::size_t m_rounds = 0;
};

} // namespace neartie
