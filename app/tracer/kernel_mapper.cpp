#include "kernel_mapper.h"

#include "operator_bench.h"
#include "reference.h"
#include "resizable_operator.h"

#include <bit>
#include <chrono>
#include <cmath>
#include <map>
#include <utility>

namespace neartie::preload::tracer {
namespace {

/// For each line of the map. Once it is spent, only the numbers of rows that find the boundaries are run.
constexpr std::chrono::milliseconds TimeToFillLine{500};
/// A float64 reference for more would read too many weights.
constexpr std::size_t MostElementsChecked = 16384;

/// Runs one operator, at one length of cache, at many numbers of rows.
class LineMapper {
public:
    /// Each probe is a row of the real step.
    LineMapper(const Ggml& ggml, OperatorBench& bench, const ResizableOperator& resizable, void* backend,
               StepShape cache, std::vector<std::size_t> probes)
        : m_ggml(ggml), m_bench(bench), m_resizable(resizable), m_backend(backend), m_shape(cache),
          m_probes(std::move(probes)) {}

    void mapUpTo(std::size_t mostRows) {
        constexpr std::size_t AlwaysRunUpTo = 9;
        computeReference();
        for (std::size_t rows = 1; rows < mostRows; rows = rows < AlwaysRunUpTo ? rows + 1 : std::bit_ceil(rows + 1))
            measure(rows);
        measure(mostRows);
        narrowDown();
        const auto end = std::chrono::steady_clock::now() + TimeToFillLine;
        for (std::size_t rows = 1; rows < mostRows && std::chrono::steady_clock::now() < end; ++rows)
            measure(rows);
        narrowDown();
    }

    /// Whether the same step gives the same bits a second time.
    bool repeatsAt(std::size_t rows) { return measure(rows).results == run(rows).results; }

    void addTo(Json& record) const {
        record["results"] = m_results;
        for (const auto& [rows, each] : m_runs)
            record["runs"].push_back({rows, each.backend, each.results});
    }

private:
    struct Outcome {
        std::string backend;
        std::vector<std::string> results; ///< A hash for each place of the probe.
    };

    void computeReference() {
        for (const std::size_t probe : m_probes) {
            const StepShape alone{1, probe, m_shape.cacheLength, m_shape.cellsSeen};
            const Operator made = m_resizable.resized(alone);
            const std::vector<std::size_t> all = m_resizable.elementsAt(made.node, 0, alone);
            std::vector<std::size_t> checked;
            for (std::size_t at = 0; at < all.size(); at += all.size() / MostElementsChecked + 1) {
                checked.push_back(all[at]);
                m_checked.push_back(m_width + at);
            }
            m_width += all.size();
            std::ranges::copy(referenceOf(m_ggml, made, checked), std::back_inserter(m_exact));
        }
    }

    Json errorsOf(const std::vector<float>& values) const {
        double size = 0;
        double error = 0;
        double allowance = 0;
        for (std::size_t at = 0; at < m_exact.size(); ++at) {
            size = std::hypot(size, m_exact[at].value);
            error = std::hypot(error, values[m_checked[at]] - m_exact[at].value);
            allowance = std::hypot(allowance, m_exact[at].allowance);
        }
        Json errors{{"nan", std::ranges::any_of(values, [](float value) { return std::isnan(value); })}};
        // JSON has no infinity.
        if (size > 0 && std::isfinite(size))
            errors.update({{"error", std::fmin(error / size, 1e30)}, {"allowance", allowance / size}});
        return errors;
    }

    Outcome run(std::size_t rows) {
        const std::vector<std::size_t> places = m_resizable.placesOfProbe(rows);
        std::vector<std::vector<float>> values(places.size());
        Outcome outcome;
        for (const std::size_t probe : m_probes) {
            const StepShape shape{rows, probe, m_shape.cacheLength, m_shape.cellsSeen};
            const Operator made = m_resizable.resized(shape);
            outcome.backend = m_bench.run(made, m_backend);
            for (std::size_t at = 0; at < places.size(); ++at)
                std::ranges::copy(m_bench.result(m_resizable.elementsAt(made.node, places[at], shape)),
                                  std::back_inserter(values[at]));
        }
        for (const std::vector<float>& each : values) {
            const std::string hash =
                hexOf(hashOf({reinterpret_cast<const char*>(each.data()), each.size() * sizeof(float)}));
            if (!m_results.contains(hash))
                m_results[hash] = errorsOf(each);
            outcome.results.push_back(hash);
        }
        return outcome;
    }

    const Outcome& measure(std::size_t rows) {
        const auto known = m_runs.find(rows);
        return known != m_runs.end() ? known->second : m_runs[rows] = run(rows);
    }

    /// Bisects wherever two neighbouring runs differ at the first place, or the larger has a result that no smaller
    /// one has. Other changes come back with every group of rows that a kernel takes at once.
    void narrowDown() {
        std::set<std::string> seen;
        for (auto low = m_runs.begin(); std::next(low) != m_runs.end();) {
            const auto& [rows, high] = *std::next(low);
            seen.insert(low->second.results.begin(), low->second.results.end());
            const bool differs =
                high.results.front() != low->second.results.front() ||
                std::ranges::any_of(high.results, [&](const std::string& hash) { return !seen.contains(hash); });
            // An operator that never gives the same bits twice would be run at every number of rows.
            constexpr std::size_t MostResults = 64;
            if (differs && rows > low->first + 1 && seen.size() < MostResults)
                measure((low->first + rows) / 2);
            else
                ++low;
        }
    }

    const Ggml& m_ggml;
    OperatorBench& m_bench;
    const ResizableOperator& m_resizable;
    void* m_backend;
    StepShape m_shape;
    std::vector<std::size_t> m_probes;

    std::size_t m_width = 0;
    std::vector<std::size_t> m_checked; ///< Which of the probes' values have a reference.
    std::vector<Exact> m_exact;
    std::map<std::size_t, Outcome> m_runs;
    Json m_results = Json::object();
};

/// A narrow or a simple result can keep its bits by luck when the order of a sum changes, so it gets several probes.
std::vector<std::size_t> probesFor(const ResizableOperator& resizable, const PlannedNode& node, std::size_t rows) {
    constexpr std::size_t ManyProbes = 6;
    constexpr std::int64_t Wide = 32;
    if (resizable.isRecurrent())
        return {0};
    const bool isWideProduct = node.op.starts_with("MUL_MAT") && node.tensor->ne[0] >= Wide;
    std::vector<std::size_t> probes;
    while (probes.size() < std::min(rows, isWideProduct || resizable.readsCache() ? 1 : ManyProbes))
        probes.push_back(rows - 1 - probes.size());
    return probes;
}

/// The real cache comes first. In the others the probe sees the same cells, so only the length differs among them.
std::vector<StepShape> cachesFor(const ResizableOperator& resizable, const StepPlan& plan) {
    constexpr std::size_t CellsSeen = 500;
    std::vector<StepShape> caches(1);
    for (const std::int64_t length : {512, 1024, 2048, 4096})
        if (resizable.readsCache() && length <= plan.keyCache->ne[1])
            caches.push_back({.cacheLength = static_cast<std::size_t>(length), .cellsSeen = CellsSeen});
    return caches;
}

} // namespace

bool KernelMapper::claim(const SchedulerNotes& scheduler, const StepPlan& plan, const PlannedNode& node) {
    // A server warms up on one or two rows, and with all of its experts.
    constexpr std::size_t FewestRows = 3;
    const Tensor& tensor = *node.tensor;
    const std::size_t rows = plan.rowsOf(node).size();
    const bool isLast = node.division == Division::Outputs;
    if (onlyMoves(node.op) || elementsOf(tensor) == 0 || (!isLast && rows < std::min(FewestRows, scheduler.microBatch)))
        return false;
    // With one row, a shape does not show where the rows are. Such a node has its like in the layers before.
    if (isLast && node.op != "MUL_MAT_ID" && elementsOf(tensor) != tensor.ne[0])
        return false;

    std::string kind = node.weights != nullptr ? std::string(nameOf(*node.weights)) : "";
    std::erase_if(kind, [](unsigned char letter) { return std::isdigit(letter) != 0; });
    kind += ' ' + node.op + ' ' + typesOfInputs(m_ggml, tensor) + ' ';
    kind += std::to_string(node.division == Division::Leading ? tensor.ne[0] : elementsOf(tensor) / rows);
    // A layer on a device is not like one in main memory.
    kind += m_ggml.call<const char*>("ggml_backend_buffer_name",
                                     (node.weights != nullptr ? *node.weights : ownerOf(tensor)).buffer);
    return m_kinds.insert(kind.append(reinterpret_cast<const char*>(tensor.params.data()), sizeof tensor.params))
        .second;
}

Json KernelMapper::describe(const PlannedNode& node) const {
    return {{"kernel", node.op},
            {"tensor", node.name},
            {"inputs", typesOfInputs(m_ggml, *node.tensor)},
            {"weights", node.weights != nullptr ? nameOf(*node.weights) : ""},
            {"layout", node.weights != nullptr ? m_ggml.privateLayoutOf(*node.weights) : ""}};
}

void KernelMapper::takeInputs(const PlannedNode& node, void* backend, const std::function<Operator()>& take) try {
    m_claimed.push_back({&node, backend, take()});
} catch (const Refusal& refusal) {
    leaveOut(node, refusal);
}

void KernelMapper::leaveOut(const PlannedNode& node, const Refusal& reason) {
    Json record = describe(node);
    record["unmapped"] = reason.what();
    m_trace.add(record);
}

void KernelMapper::takeResult(const Tensor& node) {
    if (std::string room; !m_claimed.empty() && m_claimed.back().node->tensor == &node)
        m_claimed.back().result = m_ggml.read(node, room);
}

void KernelMapper::map(const Claimed& claimed, const SchedulerNotes& scheduler, const StepPlan& plan,
                       const std::vector<std::uint32_t>& visible) {
    const PlannedNode& node = *claimed.node;
    const std::size_t rows = plan.rowsOf(node).size();
    const ResizableOperator resizable(m_ggml, claimed.real, node, rows, visible);
    const std::vector<std::size_t> probes = probesFor(resizable, node, rows);
    OperatorBench bench(m_ggml, scheduler);

    // At the real size, the operator that was taken out must give the bits that it gave in the graph.
    const StepShape real{.rows = rows, .probe = probes.front()};
    const Operator made = resizable.resized(real);
    bench.run(made, claimed.backend);
    const std::vector<std::size_t> elements = resizable.elementsAt(made.node, real.probe, real);
    const std::vector<float> again = bench.result(elements);
    bool asInGraph = true;
    for (std::size_t at = 0; at < elements.size(); ++at)
        asInGraph = asInGraph && claimed.result.compare(elements[at] * sizeof(float), sizeof(float),
                                                        reinterpret_cast<const char*>(&again[at]), sizeof(float)) == 0;

    for (const StepShape& cache : cachesFor(resizable, plan)) {
        LineMapper line(m_ggml, bench, resizable, claimed.backend, cache, probes);
        line.mapUpTo(scheduler.microBatch);
        Json record = describe(node);
        record.update(
            {{"as_in_graph", asInGraph},
             {"repeats", line.repeatsAt(1) && line.repeatsAt(std::min<std::size_t>(rows, scheduler.microBatch))}});
        if (resizable.readsCache())
            record.update({{"cache_length", cache.cacheLength > 0 ? cache.cacheLength : plan.mask->ne[0]},
                           {"cells_seen", cache.cacheLength > 0 ? cache.cellsSeen : visible.size()}});
        line.addTo(record);
        m_trace.add(record);
    }
}

void KernelMapper::mapClaimed(const SchedulerNotes& scheduler, const StepPlan& plan,
                              const std::vector<std::uint32_t>& visible) {
    for (const Claimed& claimed : std::exchange(m_claimed, {})) {
        try {
            map(claimed, scheduler, plan, visible);
        } catch (const Refusal& refusal) {
            leaveOut(*claimed.node, refusal);
        }
    }
}

} // namespace neartie::preload::tracer
