#pragma once

#include "step_plan.h"

#include <unordered_map>

namespace neartie::preload::tracer {

inline constexpr std::int64_t NoRow = -1;

/// One token of one request, in one step. Rows are numbered from 0 through the whole trace.
struct Row {
    std::int32_t token = 0;
    std::int32_t position = 0;
    /// The row that computed the token before it. NoRow at position 0, and where that row was not traced.
    std::int64_t parent = NoRow;
    std::uint64_t context = 0; ///< A hash of the tokens up to and including this one. 0 if they are not all known.
};

/// Works out which rows continue which, from the cells of the KV cache that the mask lets each row see.
class Sequences {
public:
    /// Adds the rows of a step that is about to run. For each it gives the cells that it sees, by their positions.
    std::vector<std::vector<std::uint32_t>> begin(const Ggml& ggml, const StepPlan& plan);
    /// Notes what the step wrote into the cache.
    void end(const Ggml& ggml, const StepPlan& plan);

    const std::vector<Row>& rows() const { return m_rows; }

private:
    struct Written {
        std::int64_t row = NoRow;
        std::uint64_t hash = 0;
    };

    std::vector<std::int64_t> rowsInStream(const Ggml& ggml, const StepPlan& plan, std::int64_t firstCell) const;

    std::vector<Row> m_rows;
    std::unordered_map<std::int64_t, Written> m_byCell;
    std::unordered_map<std::uint64_t, std::int64_t> m_byContent;
};

} // namespace neartie::preload::tracer
