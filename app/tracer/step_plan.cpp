#include "step_plan.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <unordered_map>

namespace neartie::preload::tracer {
namespace {

bool onlyRearranges(std::string_view op) {
    return isOneOf(op, {"RESHAPE", "VIEW", "PERMUTE", "TRANSPOSE", "CONT"});
}

/// ggml numbers the nodes that nobody named, and names a view after its source: "Qcur-0 (reshaped)".
bool hasOwnName(const Tensor& node) {
    const std::string_view name = nameOf(node);
    return !name.empty() && !name.starts_with("node_") && !name.ends_with(')');
}

std::optional<int> numberAfter(std::string_view text, std::string_view lead) {
    const std::size_t at = text.rfind(lead);
    int number = 0;
    if (at == std::string_view::npos ||
        std::from_chars(text.begin() + at + lead.size(), text.end(), number).ec != std::errc())
        return std::nullopt;
    return number;
}

/// The input of a recurrent operator that has the shape of the rows in its result. Null for any other operator.
const Tensor* rowsGivenTo(const Tensor& node, std::string_view op) {
    return op == "GATED_DELTA_NET"                                                    ? node.src[2]
           : isOneOf(op, {"SSM_SCAN", "RWKV_WKV6", "RWKV_WKV7", "GATED_LINEAR_ATTN"}) ? node.src[1]
                                                                                      : nullptr;
}

bool holdsRows(Division division) {
    return division == Division::Rows || division == Division::Outputs;
}

/// Where the first dimension begins, at the place with this number among the other three.
std::size_t offsetOfPart(const Tensor& tensor, std::size_t number) {
    std::size_t offset = 0;
    for (std::size_t dimension = 1; dimension < tensor.ne.size(); number /= tensor.ne[dimension++])
        offset += number % tensor.ne[dimension] * tensor.nb[dimension];
    return offset;
}

class Planner {
public:
    Planner(const Ggml& ggml, const SchedulerNotes& scheduler) : m_ggml(ggml), m_scheduler(scheduler) {}

    StepPlan plan() && {
        // Newer graphs hold both ways of reading their input, and flag the nodes of the one that will run.
        constexpr std::int32_t WillRun = 16;
        const std::vector<Tensor*>& nodes = m_scheduler.nodesAsBuilt;
        const bool flagged =
            std::ranges::any_of(nodes, [](const Tensor* node) { return (node->flags & WillRun) != 0; });
        for (Tensor* node : nodes)
            if (!flagged || (node->flags & WillRun) != 0)
                visit(*node);
        if (!m_plan.tokens.empty())
            finish();
        return std::move(m_plan);
    }

private:
    const Tensor* original(const Tensor* tensor) const { return m_scheduler.original(tensor); }

    Division divisionOf(const Tensor* tensor) const {
        const auto known = m_divisions.find(original(tensor));
        return known == m_divisions.end() ? Division::None : known->second;
    }

    bool isInputOfType(const Tensor* tensor, std::string_view type) const {
        return tensor != nullptr && m_ggml.opOf(*original(tensor)) == "NONE" && m_ggml.typeOf(*tensor) == type;
    }

    template <typename Number>
    std::vector<Number> numbersIn(const Tensor& input) const {
        std::string room;
        std::vector<Number> numbers(input.ne[0]);
        const std::size_t size = numbers.size() * sizeof(Number);
        if (size > 0)
            std::memcpy(numbers.data(), m_ggml.read(*original(&input), 0, size, room).data(), size);
        return numbers;
    }

    /// Follows the tokens through the graph. A shape alone would mislead whenever a step has as many rows as the model
    /// has heads.
    Division divide(const Tensor& node, std::string_view op) {
        const auto rows = std::ssize(m_plan.tokens);
        if (op == "GET_ROWS" && isInputOfType(node.src[1], "i32")) {
            if (rows == 0 && m_ggml.isWeights(*original(node.src[0]))) {
                m_plan.embeddings = original(node.src[0]);
                m_plan.tokens = numbersIn<std::int32_t>(*node.src[1]);
                m_plan.outputs.resize(m_plan.tokens.size());
                std::iota(m_plan.outputs.begin(), m_plan.outputs.end(), 0);
                return Division::Rows;
            }
            // Learned embeddings of the positions have a row for each token too.
            if (node.src[1]->ne[0] == rows && m_ggml.isWeights(*original(node.src[0])))
                return Division::Rows;
            if (divisionOf(node.src[0]) == Division::Rows && node.src[0]->ne[1] == rows) {
                m_plan.outputs = numbersIn<std::int32_t>(*node.src[1]);
                return Division::Outputs;
            }
        }
        Division inherited = Division::None;
        for (const Tensor* source : node.src)
            inherited = std::max(inherited, divisionOf(source));
        if (inherited == Division::None)
            return inherited;
        if (rowsGivenTo(node, op) != nullptr)
            return Division::Leading;
        if (inherited == Division::Leading) {
            const Tensor& result = *original(node.src[0]);
            const Tensor* given = rowsGivenTo(result, m_ggml.opOf(result));
            const bool takesRows =
                op == "VIEW" && given != nullptr && node.viewOffset == 0 && elementsOf(node) == elementsOf(*given);
            return takesRows ? Division::Rows : Division::Unknown;
        }
        if (isOneOf(op, {"FLASH_ATTN_EXT", "SSM_CONV"}))
            return Division::Rows;
        if (inherited == Division::Unknown)
            if (const std::optional<Division> regained = divisionRegainedBy(node, op))
                return *regained;
        if (op == "MUL_MAT" && node.ne[1] * node.ne[3] == rows && m_caches.contains(&ownerOf(*original(node.src[0]))))
            return divisionOf(node.src[1]) == Division::Scores ? Division::Heads : Division::Scores;
        return isOneOf(op, {"PERMUTE", "TRANSPOSE"}) ? Division::Unknown : inherited;
    }

    /// The rows were lost in one of the node's inputs, but the node itself may show where they are.
    std::optional<Division> divisionRegainedBy(const Tensor& node, std::string_view op) const {
        if (isOneOf(op, {"ADD", "SUB", "MUL", "DIV", "GLU"}))
            for (const Tensor* source : node.src)
                if (holdsRows(divisionOf(source)) && source->ne == node.ne)
                    return divisionOf(source);
        const auto rows = std::ssize(m_plan.tokens);
        const bool isFlat = node.ne[1] == rows && node.ne[2] * node.ne[3] == 1;
        const bool isProjection = op == "MUL_MAT" && m_ggml.isWeights(*original(node.src[0])) &&
                                  original(node.src[0])->ne[2] == 1 && elementsOf(node) == node.ne[0] * rows;
        return isProjection || (isFlat && isOneOf(op, {"CONT", "RESHAPE"})) ? std::optional(Division::Rows)
                                                                            : std::nullopt;
    }

    void noteRouter(const Tensor* choice) {
        const auto used = static_cast<std::size_t>(choice->ne[0]);
        for (choice = original(choice); onlyRearranges(m_ggml.opOf(*choice));)
            choice = original(choice->src[0]);
        if (const auto place = m_places.find(choice);
            place != m_places.end() && isOneOf(m_ggml.opOf(*choice), {"ARGSORT", "TOP_K"}))
            m_plan.nodes[place->second].expertsUsed = used;
    }

    void noteAttention(const Tensor* keys, const Tensor* mask, const Tensor* cellLists) {
        // For flash attention, the graph itself converts the mask.
        for (mask = original(mask); mask != nullptr && m_ggml.opOf(*mask) != "NONE";)
            mask = original(mask->src[0]);
        const auto written = m_caches.find(&ownerOf(*original(keys)));
        if (mask == nullptr || written == m_caches.end() || !isInputOfType(written->second, "i64"))
            return;
        m_masks.insert(mask);
        m_plan.mask = mask;
        m_plan.cellLists = original(cellLists);
        m_plan.keyCache = written->first;
        m_plan.cellsInUse = keys->ne[1];
    }

    void visit(Tensor& node) {
        const std::string_view op = m_ggml.opOf(node);
        if (op == "SET_ROWS") {
            m_caches[&ownerOf(node)] = node.src[1];
            return;
        }
        const Division division = divide(node, op);
        if (division == Division::None)
            return;
        m_divisions[&node] = division;
        if (op == "MUL_MAT" && division == Division::Scores)
            m_lastKeys = node.src[0];
        if (op == "FLASH_ATTN_EXT")
            noteAttention(node.src[1], node.src[3], node.src[5]);
        if (op == "SOFT_MAX" && division == Division::Scores)
            noteAttention(m_lastKeys, node.src[1], nullptr);
        if (op == "MUL_MAT_ID")
            noteRouter(node.src[2]);
        if (division == Division::Unknown && onlyMoves(op))
            return;
        // A view computes nothing. But one that has a name is a place where two different graphs can be compared.
        if (!onlyRearranges(op) || hasOwnName(node))
            add(node, division, onlyRearranges(op) ? "VIEW" : std::string(m_ggml.describeOp(node)));
    }

    void add(Tensor& tensor, Division division, std::string op) {
        PlannedNode node{
            .tensor = &tensor, .division = division, .op = std::move(op), .name = std::string(nameOf(tensor))};
        for (const Tensor* source : tensor.src)
            if (source != nullptr && node.weights == nullptr && m_ggml.isWeights(*original(source)))
                node.weights = &ownerOf(*original(source));
        std::ranges::transform(tensor.src, node.divisionOfInput.begin(),
                               [&](const Tensor* source) { return divisionOf(source); });
        const std::string weights(node.weights != nullptr ? nameOf(*node.weights) : "");
        const bool named = hasOwnName(tensor);
        if (const auto layer = named ? numberAfter(node.name, "-") : numberAfter(weights, "blk."))
            m_layer = *layer;
        else if (named || weights.starts_with("output"))
            m_layer = -1;
        node.layer = m_layer;
        if (!named && !weights.empty())
            node.name = weights.substr(0, weights.rfind('.'));

        // Builds rename their nodes, but the names of weights come from the model's file.
        node.key = std::to_string(node.layer) + " " + node.op + " " + (node.op == "VIEW" ? node.name : weights);
        node.key += " " + std::to_string(m_occurrences[node.key]++);
        m_places[&tensor] = m_plan.nodes.size();
        m_plan.nodes.push_back(std::move(node));
    }

    bool canBeDivided(const PlannedNode& node) const {
        const Tensor& tensor = *node.tensor;
        if (tensor.nb[0] != m_ggml.elementSize(tensor) ||
            !isOneOf(m_ggml.typeOf(tensor), {"f32", "f16", "bf16", "i32"}))
            return false;
        if (node.division == Division::Leading)
            return true;
        if (holdsRows(node.division)) {
            const std::size_t rows = (node.division == Division::Rows ? m_plan.tokens : m_plan.outputs).size();
            return rows == 0 || firstDimensionOfRows(tensor, rows) > 0;
        }
        // With a sliding window there are two masks, and the tracer reads only one.
        return tensor.ne[1] * tensor.ne[3] == std::ssize(m_plan.tokens) &&
               (node.division != Division::Scores || (m_masks.size() == 1 && tensor.ne[0] == m_plan.mask->ne[0]));
    }

    /// Nodes come after their sources, so those have their own lists already.
    void collectUnhashedSources(const Tensor& tensor, std::set<std::size_t>& found) const {
        for (const Tensor* source : tensor.src) {
            if (divisionOf(source) == Division::None)
                continue;
            if (const auto place = m_places.find(original(source)); place == m_places.end()) {
                collectUnhashedSources(*original(source), found);
            } else if (const PlannedNode& node = m_plan.nodes[place->second]; !node.hashed()) {
                found.insert(place->second);
                found.insert(node.unhashedSources.begin(), node.unhashedSources.end());
            }
        }
    }

    void finish() {
        if (m_plan.mask == nullptr)
            throw Refusal(
                "the graph has no attention over a KV cache, by which the tracer tells requests apart. The "
                "model may be recurrent or an encoder, the build older than mid-2025, or an Ollama before 0.30 may run it on a GPU");
        m_plan.cells = numbersIn<std::int64_t>(*m_caches.at(m_plan.keyCache));
        const auto isRow = [&](std::int32_t row) { return row >= 0 && row < std::ssize(m_plan.tokens); };
        if (m_plan.cells.size() != m_plan.tokens.size() || !std::ranges::all_of(m_plan.outputs, isRow))
            throw Refusal("the graph's inputs disagree about the number of its tokens");

        std::set<int> layersEnded;
        for (auto node = m_plan.nodes.rbegin(); node != m_plan.nodes.rend(); ++node) {
            if (!canBeDivided(*node))
                node->division = Division::Unknown;
            const bool isWholeRow = holdsRows(node->division) && m_ggml.typeOf(*node->tensor) == "f32";
            // A server that samples on its device has more nodes after the logits.
            if (isWholeRow && (m_plan.logits == nullptr || node->name == "result_output"))
                m_plan.logits = node->tensor;
            node->endsLayer = isWholeRow && layersEnded.insert(node->layer).second;
        }
        if (!std::ranges::all_of(m_plan.nodes, &PlannedNode::hashed))
            for (PlannedNode& node : m_plan.nodes)
                collectUnhashedSources(*node.tensor, node.unhashedSources);
    }

    const Ggml& m_ggml;
    const SchedulerNotes& m_scheduler;
    StepPlan m_plan;
    std::unordered_map<const Tensor*, std::size_t> m_places;
    std::unordered_map<const Tensor*, Division> m_divisions;
    std::unordered_map<std::string, int> m_occurrences;
    std::map<const Tensor*, const Tensor*> m_caches; ///< Each cache that is written, with the input that says where.
    std::set<const Tensor*> m_masks;
    const Tensor* m_lastKeys = nullptr;
    int m_layer = -1;
};

} // namespace

std::size_t firstDimensionOfRows(const Tensor& tensor, std::size_t rows) {
    if (rows == 1)
        return tensor.ne.size();
    std::size_t product = 1;
    for (std::size_t dimension = tensor.ne.size() - 1; dimension > 0; --dimension) {
        const bool isLast = product == 1;
        product *= tensor.ne[dimension];
        if (product == rows || (isLast && product % rows == 0))
            return dimension;
    }
    return 0;
}

bool onlyMoves(std::string_view op) {
    return onlyRearranges(op) || isOneOf(op, {"GET_ROWS", "CPY", "DUP", "CONCAT", "REPEAT", "PAD", "FILL"});
}

std::vector<std::int32_t> StepPlan::rowsOf(const PlannedNode& node) const {
    if (node.division == Division::Outputs)
        return outputs;
    std::vector<std::int32_t> all(tokens.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

std::vector<Run> StepPlan::runsOf(const PlannedNode& node, std::size_t place, std::size_t elementSize,
                                  std::span<const std::uint32_t> visible) const {
    const Tensor& tensor = *node.tensor;
    std::vector<Run> runs;
    const auto add = [&](std::size_t offset, std::size_t elements) {
        if (!runs.empty() && runs.back().offset + runs.back().size == offset)
            runs.back().size += elements * elementSize;
        else
            runs.push_back({offset, elements * elementSize});
    };
    if (node.division == Division::Heads || node.division == Division::Scores) {
        const std::size_t row = place % tensor.ne[1] * tensor.nb[1] + place / tensor.ne[1] * tensor.nb[3];
        for (std::int64_t head = 0; head < tensor.ne[2]; ++head) {
            if (node.division == Division::Heads)
                add(row + head * tensor.nb[2], tensor.ne[0]);
            else
                for (const std::uint32_t cell : visible)
                    add(row + head * tensor.nb[2] + cell * elementSize, 1);
        }
        return runs;
    }
    const std::size_t rows = node.division == Division::Outputs ? outputs.size() : tokens.size();
    if (node.division == Division::Leading) {
        const std::size_t size = elementsOf(*rowsGivenTo(tensor, node.op)) / rows * elementSize;
        return {{place * size, size}};
    }
    // The rows divide evenly among the last three dimensions, in their order.
    const std::size_t parts = elementsOf(tensor) / tensor.ne[0] / rows;
    for (std::size_t part = place * parts; part < (place + 1) * parts; ++part)
        add(offsetOfPart(tensor, part), tensor.ne[0]);
    return runs;
}

StepPlan planStep(const Ggml& ggml, const SchedulerNotes& scheduler) {
    return Planner(ggml, scheduler).plan();
}

} // namespace neartie::preload::tracer
