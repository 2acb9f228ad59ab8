#pragma once

#include "step_gate.h"
#include "tracer.h"

#include <mutex>

namespace neartie::preload::tracer {

/// The tracing of this process. No function of it throws: a tracer that cannot trace says why in its file, and from
/// then on leaves the server alone. Callers hold `mutex`.
class Tracing {
public:
    /// Null if this process is not to trace. It is never destroyed, because the server's threads may compute while it
    /// exits.
    static Tracing* instance();

    /// Does this work, unless the tracer has given up. False if it has, now or before.
    bool attempt(const std::function<void()>& work) noexcept;
    /// Checks ggml's layout on the first graph that it is given. Throws Refusal.
    const Ggml& ggmlOf(Graph& graph);
    const Ggml& ggml() const { return m_ggml.value(); }
    bool pausesGraphs() const { return m_task != Tracer::Task::NoteSteps; }

    // As those of Tracer.
    bool beginStep(SchedulerNotes& scheduler, const Tracer::BackendOf& backendOf);
    bool beforeNode(const Tensor& node);
    void afterNode(const Tensor& node);
    void endStep();
    /// The server is about to take a request into its next step.
    void beforeAdmission();

    std::mutex mutex;
    std::map<const void*, SchedulerNotes> schedulers;
    std::optional<std::size_t> microBatch;

private:
    explicit Tracing(const char* folder);
    /// It is made only when it is needed, because a server has other processes, which compute nothing.
    TraceFile& file();

    std::filesystem::path m_folder;
    Tracer::Task m_task;
    StepGate m_gate;
    std::optional<TraceFile> m_file;
    std::optional<Ggml> m_ggml;
    std::optional<Tracer> m_tracer;
    bool m_gaveUp = false;
};

} // namespace neartie::preload::tracer
