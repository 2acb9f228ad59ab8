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

void CachePositions::note(std::size_t cell, Position position) {
    constexpr std::size_t MostRemembered = 1'000'000;
    if (m_newer.size() >= MostRemembered)
        m_older = std::exchange(m_newer, {});
    const Cell& noted = cellAt(cell) = {hashOfCell(cell), m_step, position};
    if (position.isGuess)
        return;
    Range& range = m_newer.try_emplace(noted.hash, Range{position.number, position.number}).first->second;
    range = {std::min(range.least, position.number), std::max(range.most, position.number)};
}

CachePositions::Position CachePositions::positionOf(std::size_t cell, std::int32_t expected) {
    Cell& known = cellAt(cell);
    if (known.checkedInStep == m_step)
        return known.position;
    const std::uint64_t hash = hashOfCell(cell);
    if (known.checkedInStep != 0 && known.hash == hash) {
        known.checkedInStep = m_step;
        return known.position;
    }
    Position position{expected, true};
    for (const auto* remembered : {&m_older, &m_newer}) {
        if (const auto found = remembered->find(hash); found != remembered->end()) {
            const auto [least, most] = found->second;
            position = {std::clamp(expected, least, most), least != most};
        }
    }
    note(cell, position);
    return position;
}

} // namespace neartie::preload::invariant
