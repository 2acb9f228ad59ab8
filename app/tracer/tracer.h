#pragma once

#include "activation_patcher.h"

#include <map>

namespace neartie::tracer {

/// Hashes the nodes of each step, row by row, and writes the trace. Its functions throw Refusal.
class Tracer {
public:
    using BackendOf = std::function<std::string(Tensor& node)>;

    Tracer(const Ggml& ggml, std::filesystem::path folder, TraceFile& trace);

    /// False if this graph is not one to trace. The calls below are then not to be made.
    bool beginStep(Graph& graph, const BackendOf& backendOf);
    /// Comes before a node runs. True if the graph is to pause after it, for `afterNode`.
    bool beforeNode(const Tensor& tensor);
    void afterNode(const Tensor& tensor);
    void endStep();

private:
    struct RowRecord {
        std::string hashes, sketches;
        Json top;
    };

    std::size_t describeGraph();
    Json describeWeights(const Tensor& weights);

    const Ggml& m_ggml;
    std::filesystem::path m_folder;
    TraceFile& m_trace;
    const Tensor* m_model = nullptr;
    Sequences m_sequences;
    std::optional<ActivationPatcher> m_patcher;
    std::map<std::uint64_t, std::size_t> m_graphs;
    std::map<const Tensor*, std::string> m_weightHashes;

    // Of the step that is running.
    StepPlan m_plan;
    int m_round = -1;
    std::size_t m_graph = 0;
    std::vector<std::string> m_backends;
    std::unordered_map<const Tensor*, std::size_t> m_places;
    const Tensor* m_beforeOrigin = nullptr;
    std::vector<std::vector<std::uint32_t>> m_visible;
    std::vector<RowRecord> m_records;
    std::string m_room, m_row;
};

} // namespace neartie::tracer
