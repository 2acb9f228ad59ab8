#pragma once

#include "activation_patcher.h"
#include "kernel_mapper.h"

#include <map>
#include <unordered_set>

namespace neartie::preload::tracer {

/// Follows each step, and writes the trace. Its functions throw Refusal.
class Tracer {
public:
    /// Every task notes which rows share each step.
    enum class Task { NoteSteps, HashRows, MapKernels };
    using BackendOf = std::function<void*(Tensor& node)>;

    Tracer(const Ggml& ggml, Task task, std::filesystem::path folder, TraceFile& trace);

    /// False if this graph is not one to trace. The calls below are then not to be made. `scheduler` must stay as it
    /// is until the step ends.
    bool beginStep(const SchedulerNotes& scheduler, int round, const BackendOf& backendOf);
    /// Comes before a node runs. True if the graph is to pause after it, for `afterNode`.
    bool beforeNode(const Tensor& tensor);
    void afterNode(const Tensor& tensor);
    /// Gives the number of rows of logits that the step had.
    std::size_t endStep();

private:
    struct RowRecord {
        std::string hashes, sketches;
        Json top, experts;
    };

    bool isOfModel(const Tensor& embeddings);
    bool wantsInputsOf(const PlannedNode& node);
    std::string backendAt(std::size_t place) const;
    std::size_t describeGraph();
    Json describeWeights(const Tensor& weights);
    void hashRows(std::size_t place);
    Json choiceOfRouter(const PlannedNode& node, std::size_t place) const;

    const Ggml& m_ggml;
    Task m_task;
    std::filesystem::path m_folder;
    TraceFile& m_trace;
    std::optional<std::uint64_t> m_model;
    Sequences m_sequences;
    std::optional<ActivationPatcher> m_patcher;
    std::optional<KernelMapper> m_mapper;
    std::map<std::uint64_t, std::size_t> m_graphs;
    std::map<std::pair<const void*, std::string>, std::string> m_weightHashes; ///< By their address and their name.

    // Of the step that is running.
    const SchedulerNotes* m_scheduler = nullptr;
    StepPlan m_plan;
    int m_round = -1;
    std::size_t m_graph = 0;
    std::vector<void*> m_backends;
    std::unordered_map<const Tensor*, std::size_t> m_places;
    std::unordered_set<const Tensor*> m_inputsWanted, m_pauses;
    std::vector<std::vector<std::uint32_t>> m_visible;
    std::vector<RowRecord> m_records;
    std::string m_room, m_row;
};

} // namespace neartie::preload::tracer
