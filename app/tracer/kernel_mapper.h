#pragma once

#include "operand.h"
#include "step_plan.h"
#include "trace_file.h"

namespace neartie::preload::tracer {

/// Takes each distinct operator out of the server's real steps, runs it at each number of rows, and writes which of
/// them give equal bits. docs/map.md describes the records.
class KernelMapper {
public:
    KernelMapper(const Ggml& ggml, TraceFile& trace) : m_ggml(ggml), m_trace(trace) {}

    /// True for the first node of its kind. `takeInputs` must then come before it runs, and `takeResult` after.
    bool claim(const SchedulerNotes& scheduler, const StepPlan& plan, const PlannedNode& node);
    /// `take` gives the node's operator, or throws Refusal.
    void takeInputs(const PlannedNode& node, void* backend, const std::function<Operator()>& take);
    void takeResult(const Tensor& node);
    /// Comes once the step has ended. `visible` are the cells that its last row saw.
    void mapClaimed(const SchedulerNotes& scheduler, const StepPlan& plan, const std::vector<std::uint32_t>& visible);

private:
    struct Claimed {
        const PlannedNode* node = nullptr;
        void* backend = nullptr;
        Operator real;
        std::string result;
    };

    Json describe(const PlannedNode& node) const;
    void leaveOut(const PlannedNode& node, const Refusal& reason);
    void map(const Claimed& claimed, const SchedulerNotes& scheduler, const StepPlan& plan,
             const std::vector<std::uint32_t>& visible);

    const Ggml& m_ggml;
    TraceFile& m_trace;
    std::set<std::string> m_kinds;
    std::vector<Claimed> m_claimed; ///< In the step that is running.
};

} // namespace neartie::preload::tracer
