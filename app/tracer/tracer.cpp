#include "tracer.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace neartie::tracer {
namespace {

constexpr int FormatOfTrace = 1;
constexpr std::size_t HashDigits = 8;

float floatAt(std::string_view bytes, std::size_t index) {
    float value = 0;
    std::memcpy(&value, bytes.data() + index * sizeof value, sizeof value);
    return value;
}

/// A count sketch: each value is added to one of eight sums, with a sign that its place fixes. The distance between two
/// sketches estimates that between their rows.
std::string sketchOf(std::string_view bytes) {
    std::array<double, 8> sums{};
    for (std::uint32_t index = 0; index < bytes.size() / sizeof(float); ++index) {
        const bool negated = ((index * index * 2654435761U) >> 31U) != 0;
        sums[index % sums.size()] += negated ? -floatAt(bytes, index) : floatAt(bytes, index);
    }
    std::string digits;
    for (const double sum : sums)
        digits += hexOf(std::bit_cast<std::uint32_t>(static_cast<float>(sum)));
    return digits;
}

/// The likeliest token and its lead over the next. A reply's logprobs show the same, which ties the reply to its rows.
Json topOf(std::string_view logits) {
    std::size_t best = 0;
    float second = -INFINITY;
    for (std::size_t token = 1; token < logits.size() / sizeof(float); ++token) {
        second = std::max(second, std::min(floatAt(logits, token), floatAt(logits, best)));
        best = floatAt(logits, token) > floatAt(logits, best) ? token : best;
    }
    return {best, static_cast<double>(floatAt(logits, best)) - second};
}

/// A view's only parameter is an offset, which changes with the step.
std::string_view parametersOf(const PlannedNode& node) {
    const auto& parameters = node.tensor->params;
    return {reinterpret_cast<const char*>(parameters.data()), node.op == "VIEW" ? 0 : sizeof parameters};
}

} // namespace

Tracer::Tracer(const Ggml& ggml, std::filesystem::path folder, TraceFile& trace)
    : m_ggml(ggml), m_folder(std::move(folder)), m_trace(trace) {
    m_trace.add({{"trace", FormatOfTrace}, {"tracer", "ggml " + ggml.version()}});
}

Json Tracer::describeWeights(const Tensor& weights) {
    const auto [known, isNew] = m_weightHashes.try_emplace(&weights);
    if (std::string room; isNew)
        known->second = hexOf(hashOf(m_ggml.read(weights, room)));
    return {{"name", nameOf(weights)}, {"hash", known->second}, {"layout", m_ggml.privateLayoutOf(weights)}};
}

std::size_t Tracer::describeGraph() {
    std::uint64_t identity = 0;
    for (std::size_t place = 0; const PlannedNode& node : m_plan.nodes) {
        // A request can choose another adapter, or another scale for one, and leave every key as it was.
        identity += reinterpret_cast<std::uintptr_t>(node.weights) + (node.hashed() ? 1 : 0);
        identity = hashOf(node.key, hashOf(m_backends[place++], hashOf(parametersOf(node), identity)));
    }
    const auto [known, isNew] = m_graphs.try_emplace(identity, m_graphs.size());
    if (!isNew)
        return known->second;

    Json nodes = Json::array();
    for (const PlannedNode& node : m_plan.nodes) {
        const Tensor& tensor = *node.tensor;
        std::string types;
        for (const Tensor* source : tensor.src)
            if (source != nullptr)
                types += (types.empty() ? "" : ", ") + std::string(m_ggml.typeOf(*source));
        nodes.push_back({{"key", node.key},
                         {"op", node.op},
                         {"tensor", node.name},
                         {"layer", node.layer},
                         {"backend", m_backends[nodes.size()]},
                         {"hashed", node.hashed()},
                         {"sketched", node.endsLayer},
                         {"outputs_only", node.division == Division::Outputs},
                         {"bytes", m_ggml.spanOf(tensor) / std::max<std::size_t>(m_plan.rowsOf(node).size(), 1)},
                         {"inputs", types},
                         {"parameters", node.op == "VIEW" ? "" : hexOf(hashOf(parametersOf(node)))},
                         {"weights", node.weights != nullptr ? describeWeights(*node.weights) : Json()}});
    }
    m_trace.add({{"graph", known->second}, {"nodes", nodes}});
    return known->second;
}

bool Tracer::beginStep(Graph& graph, const BackendOf& backendOf) {
    m_plan = planStep(m_ggml, graph);
    if (m_model == nullptr)
        m_model = m_plan.embeddings;
    if (m_plan.tokens.empty() || m_plan.embeddings != m_model)
        return false;

    std::ifstream(m_folder / "trace-round") >> m_round;
    if (!m_patcher && exists(m_folder / "trace-orders"))
        m_patcher.emplace(m_ggml, m_folder, m_trace);
    m_visible = m_sequences.begin(m_ggml, m_plan);
    if (m_patcher)
        m_patcher->beginStep(m_sequences.rows(), m_round);

    m_backends.clear();
    m_places.clear();
    m_beforeOrigin = nullptr;
    for (const PlannedNode& node : m_plan.nodes) {
        m_places.emplace(node.tensor, m_backends.size());
        m_backends.push_back(backendOf(*node.tensor));
        if (m_patcher && m_patcher->wantsInputsOf(node) && node.tensor != graph.nodes[0])
            m_beforeOrigin = *(std::find(graph.nodes, graph.nodes + graph.nodeCount, node.tensor) - 1);
    }
    m_graph = describeGraph();
    m_records.assign(m_plan.tokens.size(), {std::string(m_plan.nodes.size() * HashDigits, '-')});
    return true;
}

bool Tracer::beforeNode(const Tensor& tensor) {
    const auto place = m_places.find(&tensor);
    const PlannedNode* node = place != m_places.end() ? &m_plan.nodes[place->second] : nullptr;
    if (node != nullptr && m_patcher && m_patcher->wantsInputsOf(*node))
        m_patcher->copyInputs(*node);
    // Without a pause just before the origin, its inputs might not have been computed when they are copied.
    return (node != nullptr && node->hashed()) || &tensor == m_beforeOrigin;
}

void Tracer::afterNode(const Tensor& tensor) {
    const auto found = m_places.find(&tensor);
    if (found == m_places.end() || !m_plan.nodes[found->second].hashed())
        return;
    const PlannedNode& node = m_plan.nodes[found->second];
    const std::vector<std::int32_t> rows = m_plan.rowsOf(node);
    if (rows.empty())
        return;
    const std::string_view whole = m_ggml.read(tensor, m_room);
    const std::int64_t firstRow = std::ssize(m_sequences.rows()) - std::ssize(m_records);
    for (std::size_t place = 0; const std::int32_t row : rows) {
        const std::vector<Run> runs = m_plan.runsOf(node, place++, m_ggml.elementSize(tensor), m_visible[row]);
        m_row.clear();
        for (const Run& run : runs)
            m_row += whole.substr(run.offset, run.size);
        const std::string hash = hexOf(static_cast<std::uint32_t>(hashOf(m_row)));
        RowRecord& record = m_records[row];
        record.hashes.replace(found->second * HashDigits, HashDigits, hash);
        if (node.endsLayer)
            record.sketches += sketchOf(m_row);
        if (&tensor == m_plan.logits)
            record.top = topOf(m_row);
        if (m_patcher)
            m_patcher->examine({node, m_backends[found->second], rows.size(), firstRow + row, runs, m_row, hash});
    }
}

void Tracer::endStep() {
    m_sequences.end(m_ggml, m_plan);
    // The closer look changes what is computed, so its hashes would be those of no real answer.
    if (m_patcher)
        return;
    const std::size_t firstRow = m_sequences.rows().size() - m_records.size();
    Json rows = Json::array();
    for (const RowRecord& record : m_records) {
        const Row& row = m_sequences.rows()[firstRow + rows.size()];
        rows.push_back({row.token, row.position, row.parent, record.top});
    }
    m_trace.add({{"step", m_graph}, {"round", m_round}, {"rows", rows}});
    for (std::size_t row = firstRow; const RowRecord& record : m_records) {
        m_trace.add({{"row", row},
                     {"context", hexOf(m_sequences.rows()[row].context)},
                     {"hashes", record.hashes},
                     {"sketches", record.sketches}});
        ++row;
    }
}

} // namespace neartie::tracer
