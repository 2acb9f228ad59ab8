#pragma once

#include "masking/masker.h"
#include "probes/plan.h"
#include "runner/arm_server.h"
#include "runner/observer.h"
#include "search/replay.h"

namespace neartie {

/// What the tracer is to do in one start.
struct TracerOrders {
    enum class Task {
        HashRows,
        NoteSteps, ///< It pauses no graph, so the server computes as it does without the tracer.
        MapKernels,
    };
    Tracer tracer = Tracer::Ggml;
    Task task = Task::HashRows;
    bool withoutFusion = false;
    int firstLabel = 0; ///< For its rounds.
};

/// A start of an arm's server with a tracer inside. Nothing of it is recorded. It throws Error and Cancelled.
class TracedServer : public Replay::Target {
public:
    TracedServer(const Study& study, const PlannedStart& start, const TracerOrders& orders, RunObserver& observer,
                 const std::stop_token& stop);
    ~TracedServer() override;

    void open();
    std::vector<Replay::Reply> send(const Replay& replay, Joining joining, Seconds transit);
    /// What the tracer has written so far, in each of the server's processes that computed. Throws Error, with a
    /// message that completes "Cannot trace, because ...", if it never ran or has given up.
    std::vector<std::string> traces();
    /// The tracer's other files are beside its trace, in {fresh}.
    Server& files() { return m_server.process(); }
    Adapter& adapter() { return m_server.adapter(); }
    void checkAlive() const { m_server.checkAlive(); }

    const Endpoint& endpoint() const override { return m_server.endpoint(); }
    int labelRound() override;
    void holdAt(std::size_t outputs) override;
    bool isHeld() override;

private:
    PlannedStart m_start;
    Tracer m_tracer;
    int m_nextLabel;
    int m_lastOrder = 0;
    Arm m_arm;
    Masker m_masker;
    RunObserver& m_observer;
    std::stop_token m_stop;
    ArmServer m_server;
};

} // namespace neartie
