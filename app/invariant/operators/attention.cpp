#include "attention.h"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace neartie::preload::invariant {
namespace {

static_assert(SplitLength % ScoresPadding == 0);

/// The slope of ALiBi for one head, as its paper defines it. 1 in a model without it.
float slopeOf(float largestBias, std::size_t head, std::size_t heads) {
    const std::size_t power = std::bit_floor(heads);
    const double step = head < power ? static_cast<double>(head + 1) : static_cast<double>(head - power) + 0.5;
    return largestBias > 0 ? static_cast<float>(std::exp2(-largestBias * step / static_cast<double>(power))) : 1;
}

/// The attention of one group of rows, for some heads that share their keys. Each thread has one, to keep its memory.
class HeadsOfGroup {
public:
    void compute(const Workshop& workshop, const Tensor& node, const RowGroup& group, std::size_t firstHead,
                 std::size_t heads) {
        m_workshop = &workshop;
        m_node = &node;
        m_group = &group;
        m_firstHead = firstHead;
        m_heads = heads;
        begin();
        for (auto first = group.seen.begin(); first != group.seen.end();) {
            const auto splitOf = [](const RowGroup::Seen& seen) { return seen.position / SplitLength; };
            const auto most = first + std::min<std::ptrdiff_t>(SplitLength, group.seen.end() - first);
            const auto last = std::ranges::upper_bound(first, most, splitOf(*first), {}, splitOf);
            addSplit({std::exchange(first, last), last});
        }
        for (std::size_t query = 0; query < m_outputs.size(); ++query)
            for (const float total = m_softmax[query].total; float& value : std::span(m_outputs[query], node.ne[0]))
                // Adding 0 makes a negative zero positive, as a hidden cell's share would have.
                value = total > 0 ? value / total + 0.0F : total;
    }

private:
    using Cells = std::span<const RowGroup::Seen>;

    float parameter(std::size_t index) const { return std::bit_cast<float>(m_node->params.at(index)); }

    void begin() {
        const std::size_t count = m_group->rows * m_heads;
        m_scores.resize(std::max(m_scores.size(), count * SplitLength));
        m_queries.clear();
        m_outputs.clear();
        m_shares.clear();
        m_softmax.clear();
        const Tensor* sinks = m_node->src[4];
        for (std::size_t row = m_group->firstRow; row < m_group->firstRow + m_group->rows; ++row) {
            for (std::size_t head = m_firstHead; head < m_firstHead + m_heads; ++head) {
                m_shares.push_back(&m_scores[m_queries.size() * SplitLength]);
                m_queries.push_back(rowOf(*m_node->src[0], row, head, m_group->stream));
                m_outputs.push_back(floatRowOf(*m_node, head, row, m_group->stream));
                std::fill_n(m_outputs.back(), m_node->ne[0], 0.0F);
                // A sink takes a share like a cell, and has no value.
                m_softmax.push_back(sinks != nullptr ? RunningSoftmax{floatRowOf(*sinks, 0)[head], 1}
                                                     : RunningSoftmax{std::numeric_limits<float>::lowest(), 0});
            }
        }
    }

    /// Finds these cells in the keys or the values, and gives their format. Quantised ones become floats.
    Format locate(const Tensor& cache, Cells cells) {
        const Tensor& queries = *m_node->src[0];
        const char* first = rowOf(cache, 0, m_firstHead / (queries.ne[2] / cache.ne[2]),
                                  m_group->stream / (queries.ne[3] / cache.ne[3]));
        for (std::size_t index = 0; index < cells.size(); ++index)
            m_cells[index] = first + cells[index].cell * cache.nb[1];
        const TypeInfo& type = m_workshop->typeOf(cache);
        if (type.format && !isQuantised(*type.format))
            return *type.format;
        char* floats = m_floats.withRoomFor(SplitLength * cache.ne[0] * sizeof(float));
        for (std::size_t index = 0; index < cells.size(); ++index, floats += cache.ne[0] * sizeof(float))
            type.toFloats(std::exchange(m_cells[index], floats), reinterpret_cast<float*>(floats), cache.ne[0]);
        return Format::F32;
    }

    const float* biasOf(std::size_t row, Cells cells) {
        const Tensor& mask = *m_node->src[3];
        const auto* all = reinterpret_cast<const std::uint16_t*>(
            rowOf(mask, m_group->firstRow + row, 0, m_group->stream % mask.ne[3]));
        std::array<std::uint16_t, SplitLength> own;
        for (std::size_t index = 0; index < cells.size(); ++index)
            own[index] = all[cells[index].column];
        m_workshop->typeOf(mask).toFloats(own.data(), m_bias.data(), std::ssize(cells));
        return m_bias.data();
    }

    void addSplit(Cells cells) {
        const Kernels& kernels = m_workshop->kernels;
        const Tensor& keys = *m_node->src[1];
        const std::span<const char* const> located(m_cells.data(), cells.size());
        kernels.multiply({locate(keys, cells), static_cast<std::size_t>(keys.ne[0]), located, m_queries, m_shares});

        const bool isPlain = std::ranges::all_of(cells, &RowGroup::Seen::isPlain);
        for (std::size_t row = 0, query = 0; row < m_group->rows; ++row) {
            Scoring scoring{parameter(0), parameter(2), isPlain ? nullptr : biasOf(row, cells)};
            for (std::size_t head = m_firstHead; head < m_firstHead + m_heads; ++head, ++query) {
                scoring.slope = slopeOf(parameter(1), head, m_node->ne[1]);
                kernels.toShares(m_shares[query], cells.size(), scoring, m_softmax[query]);
            }
        }
        kernels.addWeighted({locate(*m_node->src[2], cells), static_cast<std::size_t>(m_node->ne[0]), located, m_shares,
                             m_outputs, m_softmax});
    }

    const Workshop* m_workshop = nullptr;
    const Tensor* m_node = nullptr;
    const RowGroup* m_group = nullptr;
    std::size_t m_firstHead = 0, m_heads = 0;

    // For each query, by row and then by head.
    std::vector<const char*> m_queries;
    std::vector<float*> m_outputs, m_shares;
    std::vector<RunningSoftmax> m_softmax;

    std::vector<float> m_scores;
    std::array<const char*, SplitLength> m_cells{};
    std::array<float, SplitLength> m_bias{};
    Scratch m_floats;
};

} // namespace

void Attention::compute(const Tensor& node, const Worker& worker) {
    if (worker.leads()) {
        m_groups = &m_order.groupsFor(node);
        m_parts.reset(worker);
    }
    worker.waitForAll();

    // Heads that share their keys are faster together, as long as that leaves a part for every thread.
    const auto heads = static_cast<std::size_t>(node.ne[1]);
    const std::size_t sharing = heads / std::max(node.src[1]->ne[2], node.src[2]->ne[2]);
    std::size_t together = sharing;
    while (together > 1 && (sharing % together != 0 || m_groups->size() * heads / together < worker.count))
        --together;
    const std::size_t partsOfGroup = heads / together;
    thread_local HeadsOfGroup part;
    for (std::size_t index = worker.index; index < m_groups->size() * partsOfGroup; index = m_parts.next())
        // Later rows see more cells, so they go first.
        part.compute(m_workshop, node, m_groups->rbegin()[static_cast<std::ptrdiff_t>(index / partsOfGroup)],
                     index % partsOfGroup * together, together);
}

} // namespace neartie::preload::invariant
