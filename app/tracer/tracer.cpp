#include "tracer.h"

#include "row_summary.h"

#include <algorithm>
#include <cstring>

namespace neartie::preload::tracer {
namespace {

constexpr int FormatOfTrace = 1;
constexpr std::size_t HashDigits = 8;

/// A view's only parameter is an offset, which changes with the step.
std::string_view parametersOf(const PlannedNode& node) {
    const auto& parameters = node.tensor->params;
    return {reinterpret_cast<const char*>(parameters.data()), node.op == "VIEW" ? 0 : sizeof parameters};
}

} // namespace

Tracer::Tracer(const Ggml& ggml, Task task, std::filesystem::path folder, TraceFile& trace)
    : m_ggml(ggml), m_task(task), m_folder(std::move(folder)), m_trace(trace) {
    m_trace.add({{"trace", FormatOfTrace}, {"tracer", "ggml " + ggml.version()}});
    if (task == Task::MapKernels)
        m_mapper.emplace(ggml, trace);
}

/// The first model to compute is the one to trace, and a draft model is not. A server may load it again, at another
/// address, so it is known by its embeddings.
bool Tracer::isOfModel(const Tensor& embeddings) {
    const std::size_t size = m_ggml.spanOf(embeddings);
    const std::uint64_t model = hashOf(m_ggml.read(embeddings, 0, std::min<std::size_t>(size, 4096), m_room), size);
    m_model = m_model.value_or(model);
    return m_model == model;
}

std::string Tracer::backendAt(std::size_t place) const {
    static const auto name = m_ggml.require<const char*(void*)>("ggml_backend_name");
    return m_backends[place] != nullptr ? name(m_backends[place]) : "unknown";
}

Json Tracer::describeWeights(const Tensor& weights) {
    const auto [known, isNew] = m_weightHashes.try_emplace({weights.data, weights.name.data()});
    if (std::string room; isNew)
        known->second = hexOf(hashOf(m_ggml.read(weights, room)));
    return {{"name", nameOf(weights)}, {"hash", known->second}, {"layout", m_ggml.privateLayoutOf(weights)}};
}

std::size_t Tracer::describeGraph() {
    std::uint64_t identity = 0;
    for (std::size_t place = 0; const PlannedNode& node : m_plan.nodes) {
        // A request can choose another adapter, or another scale for one, and leave every key as it was.
        identity += reinterpret_cast<std::uintptr_t>(node.weights) + (node.hashed() ? 1 : 0);
        identity = hashOf(node.key, hashOf(backendAt(place++), hashOf(parametersOf(node), identity)));
    }
    const auto [known, isNew] = m_graphs.try_emplace(identity, m_graphs.size());
    if (!isNew)
        return known->second;

    Json nodes = Json::array();
    for (const PlannedNode& node : m_plan.nodes) {
        const Tensor& tensor = *node.tensor;
        nodes.push_back({{"key", node.key},
                         {"op", node.op},
                         {"tensor", node.name},
                         {"layer", node.layer},
                         {"backend", backendAt(nodes.size())},
                         {"hashed", node.hashed()},
                         {"sketched", node.endsLayer},
                         {"outputs_only", node.division == Division::Outputs},
                         {"bytes", m_ggml.spanOf(tensor) / std::max<std::size_t>(m_plan.rowsOf(node).size(), 1)},
                         {"inputs", typesOfInputs(m_ggml, tensor)},
                         {"parameters", node.op == "VIEW" ? "" : hexOf(hashOf(parametersOf(node)))},
                         {"weights", node.weights != nullptr ? describeWeights(*node.weights) : Json()}});
        if (node.hashed() && !node.unhashedSources.empty())
            nodes.back()["unhashed_sources"] = node.unhashedSources;
    }
    m_trace.add({{"graph", known->second}, {"nodes", nodes}});
    return known->second;
}

bool Tracer::wantsInputsOf(const PlannedNode& node) {
    return m_patcher ? m_patcher->wantsInputsOf(node)
                     : m_mapper && m_round >= 0 && m_mapper->claim(*m_scheduler, m_plan, node);
}

bool Tracer::beginStep(const SchedulerNotes& scheduler, int round, const BackendOf& backendOf) {
    m_plan = planStep(m_ggml, scheduler);
    if (m_plan.tokens.empty() || !isOfModel(*m_plan.embeddings))
        return false;

    m_scheduler = &scheduler;
    m_round = round;
    if (!m_patcher && exists(m_folder / "trace-orders"))
        m_patcher.emplace(m_ggml, m_folder, m_trace);
    m_visible = m_sequences.begin(m_ggml, m_plan);
    if (m_patcher)
        m_patcher->beginStep(m_sequences.rows(), m_round);

    m_backends.clear();
    m_places.clear();
    m_inputsWanted.clear();
    m_pauses.clear();
    for (const PlannedNode& node : m_plan.nodes) {
        m_places.emplace(node.tensor, m_backends.size());
        m_backends.push_back(backendOf(*node.tensor));
        if (wantsInputsOf(node))
            m_inputsWanted.insert(node.tensor);
        if (m_inputsWanted.contains(node.tensor) || (m_task == Task::HashRows && node.hashed()))
            m_pauses.insert(node.tensor);
    }
    // Without a pause just before a node, its inputs might not have been computed when they are copied.
    for (int next = 1; next < scheduler.graph->nodeCount && !m_inputsWanted.empty(); ++next)
        if (m_inputsWanted.contains(scheduler.graph->nodes[next]))
            m_pauses.insert(scheduler.graph->nodes[next - 1]);
    m_graph = m_task == Task::HashRows ? describeGraph() : 0;
    m_records.assign(m_plan.tokens.size(), {std::string(m_plan.nodes.size() * HashDigits, '-')});
    return true;
}

bool Tracer::beforeNode(const Tensor& tensor) {
    if (m_inputsWanted.contains(&tensor)) {
        const auto take = [&] {
            return operatorOf(m_ggml, tensor, [&](const Tensor* source) { return m_scheduler->original(source); });
        };
        const std::size_t place = m_places.at(&tensor);
        if (m_patcher)
            m_patcher->copyInputs(take);
        else
            m_mapper.value().takeInputs(m_plan.nodes[place], m_backends[place], take);
    }
    return m_pauses.contains(&tensor);
}

void Tracer::afterNode(const Tensor& tensor) {
    const auto found = m_places.find(&tensor);
    if (m_mapper && m_inputsWanted.contains(&tensor))
        m_mapper->takeResult(tensor);
    else if (m_task == Task::HashRows && found != m_places.end() && m_plan.nodes[found->second].hashed())
        hashRows(found->second);
}

/// `m_row` holds the router's choice for the row at this place.
Json Tracer::choiceOfRouter(const PlannedNode& node, std::size_t place) const {
    std::vector<std::int32_t> chosen(node.expertsUsed);
    std::memcpy(chosen.data(), m_row.data(), std::min(m_row.size(), chosen.size() * sizeof chosen[0]));
    const Tensor& scores = *node.tensor->src[0];
    std::string room;
    Json choice =
        choiceOf(chosen, floatsIn(m_ggml.read(scores, place * scores.nb[1], scores.ne[0] * sizeof(float), room)));
    choice.insert(choice.begin(), node.layer);
    return choice;
}

void Tracer::hashRows(std::size_t placeOfNode) {
    const PlannedNode& node = m_plan.nodes[placeOfNode];
    const Tensor& tensor = *node.tensor;
    const std::vector<std::int32_t> rows = m_plan.rowsOf(node);
    if (rows.empty())
        return;
    const std::string_view whole = m_ggml.read(tensor, m_room);
    const std::int64_t firstRow = std::ssize(m_sequences.rows()) - std::ssize(m_records);
    for (std::size_t place = 0; place < rows.size(); ++place) {
        const std::int32_t row = rows[place];
        const std::vector<Run> runs = m_plan.runsOf(node, place, m_ggml.elementSize(tensor), m_visible[row]);
        m_row.clear();
        for (const Run& run : runs)
            m_row += whole.substr(run.offset, run.size);
        const std::string hash = hexOf(static_cast<std::uint32_t>(hashOf(m_row)));
        RowRecord& record = m_records[row];
        record.hashes.replace(placeOfNode * HashDigits, HashDigits, hash);
        if (node.endsLayer)
            record.sketches += sketchOf(floatsIn(m_row));
        if (&tensor == m_plan.logits)
            record.top = topOf(floatsIn(m_row));
        if (node.expertsUsed > 0)
            record.experts.push_back(choiceOfRouter(node, place));
        if (m_patcher)
            m_patcher->examine({node, backendAt(placeOfNode), rows.size(), firstRow + row, runs, m_row, hash});
    }
}

std::size_t Tracer::endStep() {
    m_sequences.end(m_ggml, m_plan);
    if (m_mapper)
        m_mapper->mapClaimed(*m_scheduler, m_plan, m_visible.back());
    // The closer look changes what is computed, so its hashes would be those of no real answer.
    if (m_patcher || m_mapper)
        return m_plan.outputs.size();
    const std::size_t firstRow = m_sequences.rows().size() - m_records.size();
    Json rows = Json::array();
    for (const RowRecord& record : m_records) {
        const Row& row = m_sequences.rows()[firstRow + rows.size()];
        rows.push_back({row.token, row.position, row.parent, record.top});
    }
    m_trace.add({{"step", m_graph}, {"round", m_round}, {"rows", rows}});
    for (std::size_t row = 0; row < m_records.size() && m_task == Task::HashRows; ++row) {
        const RowRecord& record = m_records[row];
        Json hashes{{"row", firstRow + row},
                    {"context", hexOf(m_sequences.rows()[firstRow + row].context)},
                    {"hashes", record.hashes},
                    {"sketches", record.sketches}};
        if (!record.experts.is_null())
            hashes["experts"] = record.experts;
        m_trace.add(hashes);
    }
    return m_plan.outputs.size();
}

} // namespace neartie::preload::tracer
