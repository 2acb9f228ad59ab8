#include "cell_order.h"

#include <cstring>
#include <numeric>
#include <utility>

namespace neartie::preload::invariant {
namespace {

constexpr std::size_t MostRowsOfGroup = 16;
/// Minus infinity, as a float16.
constexpr std::uint16_t Hidden = 0xFC00;

/// Works out the groups of one attention.
class Grouper {
public:
    /// `written` has each row's own cell, and `positions` must have begun the step. Without `written`, the rows have no
    /// cells, and those that they see are in order already.
    Grouper(const Tensor& node, const Tensor& keys, std::span<const std::size_t> written, CachePositions* positions)
        : m_keys(keys), m_mask(node.src[3]), m_cellLists(node.src[5]), m_rows(node.src[0]->ne[1]),
          m_streams(node.src[0]->ne[3]), m_columns(m_mask != nullptr ? m_mask->ne[0] : m_keys.ne[1]),
          m_written(written), m_positions(positions) {
        for (const std::size_t cell : written)
            m_ownPositions[cell] = Unset;
    }

    std::vector<RowGroup> groups() {
        std::vector<RowGroup> groups;
        for (std::size_t stream = 0; stream < m_streams; ++stream) {
            for (std::size_t row = 0; row < m_rows; ++row) {
                const bool goesOn = row > 0 && !m_written.empty() && sees(stream, row, ownCellOf(stream, row - 1));
                if (!m_written.empty())
                    placeRow(stream, row, goesOn);
                if (!goesOn || groups.back().rows == MostRowsOfGroup)
                    groups.push_back({stream, row});
                ++groups.back().rows;
            }
        }
        // Where the mask is not causal a row also sees later ones, so this has to wait until all have their positions.
        for (RowGroup& group : groups)
            listCells(group);
        return groups;
    }

    bool metUnknownCells = false;

private:
    static constexpr std::int32_t Unset = -1;

    std::size_t ownCellOf(std::size_t stream, std::size_t row) const { return m_written[stream * m_rows + row]; }

    std::uint16_t maskAt(std::size_t stream, std::size_t row, std::size_t column) const {
        return m_mask != nullptr
                   ? reinterpret_cast<const std::uint16_t*>(rowOf(*m_mask, row, 0, stream % m_mask->ne[3]))[column]
                   : 0;
    }

    std::uint32_t cellOf(std::size_t stream, std::size_t column) const {
        return m_cellLists != nullptr ? reinterpret_cast<const std::uint32_t*>(rowOf(*m_cellLists, stream))[column]
                                      : column;
    }

    /// The keys may be a view of a part of the cache. This is the cell of the whole cache at which a stream's begin.
    std::size_t firstCellOf(std::size_t stream) const {
        return m_positions != nullptr ? (m_keys.viewOffset + stream % m_keys.ne[3] * m_keys.nb[3]) / m_keys.nb[1]
                                      : stream * m_rows;
    }

    bool sees(std::size_t stream, std::size_t row, std::size_t cellOfCache) const {
        std::size_t column = cellOfCache - firstCellOf(stream);
        if (m_cellLists != nullptr) {
            const std::span list(reinterpret_cast<const std::uint32_t*>(rowOf(*m_cellLists, stream)), m_columns);
            column = std::ranges::find(list, column) - list.begin();
        }
        return column < m_columns && maskAt(stream, row, column) != Hidden;
    }

    /// `before` is the position of the cell before it in the cache's order.
    std::int32_t positionOf(std::size_t cellOfCache, std::int32_t before) {
        if (const auto own = m_ownPositions.find(cellOfCache); own != m_ownPositions.end())
            return own->second;
        if (m_positions == nullptr)
            return before + 1;
        const auto [number, isGuess] = m_positions->positionOf(cellOfCache, before + 1);
        m_rowFollowsGuess = m_rowFollowsGuess || isGuess;
        metUnknownCells = metUnknownCells || isGuess;
        return number;
    }

    /// A row comes after the last token that it sees.
    void placeRow(std::size_t stream, std::size_t row, bool goesOn) {
        std::int32_t last = goesOn ? m_ownPositions[ownCellOf(stream, row - 1)] : Unset;
        m_rowFollowsGuess = m_rowFollowsGuess && goesOn;
        const std::size_t firstCell = firstCellOf(stream);
        for (std::size_t column = 0; !goesOn && column < m_columns; ++column)
            if (maskAt(stream, row, column) != Hidden)
                last = std::max(last, positionOf(firstCell + cellOf(stream, column), last));
        m_ownPositions[ownCellOf(stream, row)] = last + 1;
        if (m_positions != nullptr)
            m_positions->note(ownCellOf(stream, row), {last + 1, m_rowFollowsGuess});
    }

    void listCells(RowGroup& group) {
        std::vector<std::uint8_t> isSeen(m_columns, m_mask == nullptr ? 1 : 0);
        std::vector<std::uint16_t> biases(m_columns);
        for (std::size_t row = group.firstRow; m_mask != nullptr && row < group.firstRow + group.rows; ++row) {
            const auto* mask =
                reinterpret_cast<const std::uint16_t*>(rowOf(*m_mask, row, 0, group.stream % m_mask->ne[3]));
            for (std::size_t column = 0; column < m_columns; ++column) {
                isSeen[column] |= mask[column] != Hidden ? 1 : 0;
                biases[column] |= mask[column];
            }
        }
        const std::size_t firstCell = firstCellOf(group.stream);
        for (std::uint32_t column = 0; column < m_columns; ++column) {
            if (isSeen[column] == 0)
                continue;
            const std::uint32_t cell = cellOf(group.stream, column);
            const std::int32_t before = group.seen.empty() ? Unset : group.seen.back().position;
            group.seen.push_back({positionOf(firstCell + cell, before), column, cell, biases[column] == 0});
        }
        if (!std::ranges::is_sorted(group.seen, {}, &RowGroup::Seen::position))
            std::ranges::stable_sort(group.seen, {}, &RowGroup::Seen::position);
    }

    const Tensor& m_keys;
    const Tensor* m_mask;
    const Tensor* m_cellLists;
    std::size_t m_rows, m_streams, m_columns;
    std::span<const std::size_t> m_written;
    CachePositions* m_positions;
    bool m_rowFollowsGuess = false;                               ///< Of the row that is being placed.
    std::unordered_map<std::size_t, std::int32_t> m_ownPositions; ///< Of this step's rows, by their cells.
};

} // namespace

void CellOrder::noteWrite(const Tensor& node) {
    const Tensor& indices = *node.src[1];
    Write& write = m_writes[ownerOf(node).data];
    write.isNew = true;
    write.cells.assign(indices.ne[0], 0);
    // They have 32 bits or 64.
    for (std::size_t row = 0; row < write.cells.size(); ++row)
        std::memcpy(&write.cells[row], static_cast<const char*>(indices.data) + row * indices.nb[0],
                    std::min(indices.nb[0], sizeof(std::size_t)));
}

const std::vector<RowGroup>& CellOrder::groupsFor(const Tensor& node) {
    const Tensor& keys = *node.src[1];
    const Tensor& queries = *node.src[0];
    const auto rows = static_cast<std::size_t>(queries.ne[1] * queries.ne[3]);
    // The keys of a float32 cache come through a conversion, which is a copy into itself.
    const Tensor* source = keys.src[1] == &keys ? keys.src[0] : &keys;
    const void* cache = ownerOf(*source).data;
    const auto write = m_writes.find(cache);
    if (isComputed(*source) || write == m_writes.end() || write->second.cells.size() != rows) {
        m_metUnknownCells = m_metUnknownCells || !isComputed(*source);
        // In an encoder the keys are those of the step's own rows.
        std::vector<std::size_t> own(isComputed(keys) && keys.ne[1] == queries.ne[1] ? rows : 0);
        std::iota(own.begin(), own.end(), 0);
        return m_withoutCache = Grouper(node, keys, own, nullptr).groups();
    }

    // A new step shows in that a layer's cache has been written again.
    if (std::exchange(write->second.isNew, false) && !m_cachesRead.insert(cache).second) {
        m_cachesRead = {cache};
        m_orders.clear();
    }
    Order& order = m_orders[node.src[3]];
    if (order.written != write->second.cells) {
        CachePositions& positions = m_positions[cache];
        positions.beginStep(static_cast<const char*>(cache), source->nb[1]);
        Grouper grouper(node, *source, write->second.cells, &positions);
        order = {write->second.cells, grouper.groups()};
        m_metUnknownCells = m_metUnknownCells || grouper.metUnknownCells;
    }
    return order.groups;
}

} // namespace neartie::preload::invariant
