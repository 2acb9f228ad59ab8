#include "sequences.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>

namespace neartie::preload::tracer {

namespace {

std::vector<std::uint32_t> cellsSeenBy(const Ggml& ggml, const StepPlan& plan, std::size_t row) {
    const Tensor& mask = *plan.mask;
    const std::size_t rowsAGroup = plan.tokens.size() / mask.ne[3];
    std::string room;
    std::vector<std::uint32_t> cells(mask.ne[0]);
    if (const Tensor* lists = plan.cellLists)
        std::memcpy(cells.data(), ggml.read(*lists, row / rowsAGroup * lists->nb[1], lists->nb[1], room).data(),
                    lists->nb[1]);
    else
        std::iota(cells.begin(), cells.end(), 0);
    std::vector<float> weights(cells.size());
    const std::size_t offset = row % rowsAGroup * mask.nb[1] + row / rowsAGroup * mask.nb[3];
    std::vector<std::uint32_t> seen;
    if (ggml.toFloats(mask, ggml.read(mask, offset, mask.nb[1], room).data(), weights.data()))
        for (std::size_t column = 0; column < cells.size(); ++column)
            if (!std::isinf(weights[column]) && cells[column] < plan.cellsInUse)
                seen.push_back(cells[column]);
    return seen;
}

} // namespace

// A server also saves, restores and copies cells outside any graph. So a cell is recognised by its contents, and who
// last wrote there only decides among rows that wrote the same.
std::vector<std::int64_t> Sequences::rowsInStream(const Ggml& ggml, const StepPlan& plan,
                                                  std::int64_t firstCell) const {
    const std::size_t cellSize = plan.keyCache->nb[1];
    std::vector<std::int64_t> rows(plan.cellsInUse, NoRow);
    std::string room;
    const std::string_view keys = ggml.read(*plan.keyCache, firstCell * cellSize, rows.size() * cellSize, room);
    for (std::size_t cell = 0; cell < rows.size(); ++cell) {
        const std::uint64_t hash = hashOf(keys.substr(cell * cellSize, cellSize));
        if (const auto last = m_byCell.find(firstCell + static_cast<std::int64_t>(cell));
            last != m_byCell.end() && last->second.hash == hash)
            rows[cell] = last->second.row;
        else if (const auto moved = m_byContent.find(hash); moved != m_byContent.end())
            rows[cell] = moved->second;
    }
    return rows;
}

std::vector<std::vector<std::uint32_t>> Sequences::begin(const Ggml& ggml, const StepPlan& plan) {
    std::map<std::int64_t, std::vector<std::int64_t>> streams;
    std::vector<std::vector<std::uint32_t>> visible(plan.tokens.size());
    for (std::size_t place = 0; place < plan.tokens.size(); ++place) {
        const std::int64_t ownCell = plan.cells[place] % plan.keyCache->ne[1];
        const auto [stream, isNew] = streams.try_emplace(plan.cells[place] - ownCell);
        if (isNew)
            stream->second = rowsInStream(ggml, plan, stream->first);
        std::vector<std::int64_t>& rowIn = stream->second;

        std::vector<std::uint32_t>& seen = visible[place] = cellsSeenBy(ggml, plan, place);
        if (std::erase(seen, ownCell) != 1)
            throw Refusal("the attention mask is not laid out as the tracer expects");

        Row row{.token = plan.tokens[place], .position = static_cast<std::int32_t>(seen.size())};
        const bool known = std::ranges::all_of(seen, [&](std::uint32_t cell) { return rowIn[cell] != NoRow; });
        if (known && !seen.empty()) {
            std::ranges::sort(seen, {}, [&](std::uint32_t cell) { return m_rows[rowIn[cell]].position; });
            row.parent = rowIn[seen.back()];
            row.position = m_rows[row.parent].position + 1;
        }
        const std::uint64_t before = seen.empty() ? 1 : known ? m_rows[row.parent].context : 0;
        row.context = before == 0 ? 0 : hashOf(std::to_string(row.token), before);
        seen.push_back(ownCell);
        rowIn[ownCell] = std::ssize(m_rows);
        m_rows.push_back(row);
    }
    return visible;
}

void Sequences::end(const Ggml& ggml, const StepPlan& plan) {
    const std::size_t cellSize = plan.keyCache->nb[1];
    std::string room;
    for (std::int64_t row = std::ssize(m_rows) - std::ssize(plan.cells); const std::int64_t cell : plan.cells) {
        const std::uint64_t hash = hashOf(ggml.read(*plan.keyCache, cell * cellSize, cellSize, room));
        m_byCell[cell] = {row, hash};
        m_byContent[hash] = row++;
    }
}

} // namespace neartie::preload::tracer
