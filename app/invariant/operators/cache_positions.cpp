#include "cache_positions.h"

#include <utility>

namespace neartie::preload::invariant {

void CachePositions::beginStep(const char* keys, std::size_t cellSize) {
    m_keys = keys;
    m_cellSize = cellSize;
    ++m_step;
}

CachePositions::Cell& CachePositions::cellAt(std::size_t cell) {
    if (cell >= m_cells.size())
        m_cells.resize(cell + 1);
    return m_cells[cell];
}

std::uint64_t CachePositions::hashOfCell(std::size_t cell) const {
    return hashOf({m_keys + cell * m_cellSize, m_cellSize});
}

void CachePositions::note(std::size_t cell, std::int32_t position) {
    constexpr std::size_t MostRemembered = 1'000'000;
    if (m_newer.size() >= MostRemembered)
        m_older = std::exchange(m_newer, {});
    const Cell& noted = cellAt(cell) = {hashOfCell(cell), m_step, position};
    m_newer[noted.hash] = position;
}

std::optional<std::int32_t> CachePositions::positionOf(std::size_t cell) {
    Cell& known = cellAt(cell);
    if (known.checkedInStep == m_step)
        return known.position;
    const std::uint64_t hash = hashOfCell(cell);
    if (known.checkedInStep != 0 && known.hash == hash) {
        known.checkedInStep = m_step;
        return known.position;
    }
    for (const auto* remembered : {&m_newer, &m_older}) {
        if (const auto found = remembered->find(hash); found != remembered->end()) {
            const std::int32_t position = found->second;
            note(cell, position);
            return position;
        }
    }
    return std::nullopt;
}

} // namespace neartie::preload::invariant
