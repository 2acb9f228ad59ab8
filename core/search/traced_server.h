#pragma once

#include "masking/masker.h"
#include "probes/plan.h"
#include "runner/arm_server.h"
#include "runner/observer.h"
#include "search/replay.h"

namespace neartie {

/// A start of an arm's server with a tracer inside. Nothing of it is recorded. It throws Error and Cancelled.
class TracedServer {
public:
    /// With Tracer::None it is an ordinary start, which shows whether the tracer was to blame.
    TracedServer(const Study& study, const PlannedStart& start, Tracer tracer, RunObserver& observer,
                 const std::stop_token& stop);
    ~TracedServer();

    void open();
    /// Labels each round with the next value of `label`.
    std::vector<Replay::Reply> send(const Replay& replay, int& label);

    /// What the tracer has written so far. Throws Error, with a message that completes "Cannot trace, because ...", if
    /// it never ran or has given up.
    std::string trace();
    /// The tracer's other files are beside its trace, in {fresh}.
    Server& files() { return m_server.process(); }

private:
    PlannedStart m_start;
    Tracer m_tracer;
    Arm m_arm;
    Masker m_masker;
    RunObserver& m_observer;
    std::stop_token m_stop;
    ArmServer m_server;
};

} // namespace neartie
