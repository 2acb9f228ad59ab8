#pragma once

#include "cache_positions.h"

#include <map>
#include <set>

namespace neartie::preload::invariant {

/// Attention sums the cells of each run of so many positions by themselves, and then adds that sum to the rest.
inline constexpr std::size_t SplitLength = 128;

/// Rows of one request that follow each other in a step, with the cells that any of them sees, by their positions.
struct RowGroup {
    struct Seen {
        std::int32_t position = 0;
        std::uint32_t column = 0; ///< Of the mask.
        std::uint32_t cell = 0;   ///< Of the keys and values that the operator is given.
        bool isPlain = false;     ///< Every row of the group sees it, with no bias.
    };

    std::size_t stream = 0, firstRow = 0, rows = 0;
    std::vector<Seen> seen;
};

/// Puts the cells that attention reads into the order of their positions, wherever they lie in the cache.
class CellOrder {
public:
    /// For each SET_ROWS node, which is how a step writes its keys.
    void noteWrite(const Tensor& node);
    /// For a FLASH_ATTN_EXT node whose inputs have been computed. The result stays valid until the next call.
    const std::vector<RowGroup>& groupsFor(const Tensor& node);
    /// Whether a step has read cells that no earlier step wrote. Their order in the cache then had to do.
    bool metUnknownCells() const { return m_metUnknownCells; }

private:
    struct Write {
        std::vector<std::size_t> cells; ///< For each row.
        bool isNew = false;             ///< No attention has read the cache since.
    };
    struct Order {
        std::vector<std::size_t> written;
        std::vector<RowGroup> groups;
    };

    std::map<const void*, Write> m_writes;             ///< By the address of each layer's cache.
    std::map<const void*, CachePositions> m_positions; ///< By that of the first layer that reads through a mask.
    // Of the step that is running. Layers that share a mask share an order.
    std::set<const void*> m_cachesRead;
    std::map<const Tensor*, Order> m_orders;
    std::vector<RowGroup> m_withoutCache;
    bool m_metUnknownCells = false;
};

} // namespace neartie::preload::invariant
