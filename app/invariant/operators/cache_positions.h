#pragma once

#include "workshop.h"

#include <unordered_map>

namespace neartie::preload::invariant {

/// The position in its request of the token in each cell of one KV cache. ggml is not told these.
///
/// A server also saves, restores and copies cells outside any graph. So a cell is recognised by its key, which the
/// model makes from the token's position too.
class CachePositions {
public:
    /// `keys` is the first cell of the cache of one layer. It must be the same layer in every step.
    void beginStep(const char* keys, std::size_t cellSize);
    struct Position {
        std::int32_t number = 0;
        bool isGuess = false; ///< Such a one holds only for this cell, so that it cannot mislead another request.
    };
    void note(std::size_t cell, Position position);
    /// If no step that was seen wrote what the cell holds, or several wrote it at different positions, this is a guess:
    /// as near to `expected` as can be.
    Position positionOf(std::size_t cell, std::int32_t expected);

private:
    struct Cell {
        std::uint64_t hash = 0;
        std::uint64_t checkedInStep = 0; ///< 0: it was never written.
        Position position;
    };
    /// A quantised key of one token can be the same at neighbouring positions.
    struct Range {
        std::int32_t least = 0, most = 0;
    };

    Cell& cellAt(std::size_t cell);
    std::uint64_t hashOfCell(std::size_t cell) const;

    const char* m_keys = nullptr;
    std::size_t m_cellSize = 0;
    std::uint64_t m_step = 0;
    std::vector<Cell> m_cells;
    /// By the hash of a key. When the newer one is full it takes the place of the older, which bounds the memory.
    std::unordered_map<std::uint64_t, Range> m_newer, m_older;
};

} // namespace neartie::preload::invariant
