#pragma once

#include "operand.h"
#include "step_plan.h"

namespace neartie::preload::tracer {

/// The step that an operator is to be given. The probe is the real row whose result is looked at.
struct StepShape {
    std::size_t rows = 1;
    std::size_t probe = 0;
    /// For attention: the length of the cache, and how many of its cells the probe sees. 0 leaves the real cache.
    std::size_t cacheLength = 0, cellsSeen = 0;
};

/// An operator of a real step, which can be made again for any number of rows and any length of cache. Its inputs are
/// the real ones, repeated.
class ResizableOperator {
public:
    /// `visible` are the cells that the step's last row sees. Throws Refusal if it cannot tell where the rows are.
    ResizableOperator(const Ggml& ggml, Operator real, const PlannedNode& node, std::size_t rows,
                      std::vector<std::uint32_t> visible);

    bool readsCache() const;
    /// Each row then depends on those before it, so only the first can be the probe.
    bool isRecurrent() const { return m_recurrent; }

    /// Where the probe is put: first, in the middle and last. The other rows are the real ones, in their order.
    std::vector<std::size_t> placesOfProbe(std::size_t rows) const;
    Operator resized(const StepShape& shape) const;
    /// The numbers of the elements that belong to the row at this place, in the result of an operator from `resized`.
    std::vector<std::size_t> elementsAt(const Tensor& result, std::size_t place, const StepShape& shape) const;

private:
    static constexpr std::size_t NoAxis = 4;
    /// How a tensor grows with the step.
    struct Axes {
        std::size_t rows = NoAxis, cells = NoAxis;
        std::int64_t entriesOfRow = 1;      ///< Along the axis of the rows.
        std::int64_t before = 0, after = 0; ///< Entries along that axis that belong to no row.
        enum class Role { Values, Scores, Mask, CellList, Positions } role = Role::Values;
    };

    Axes axesOfRows(const Tensor& tensor, std::size_t axisIfOneRow) const;
    Axes axesOfResult(const PlannedNode& node) const;
    Axes axesOfInput(const PlannedNode& node, std::size_t slot) const;
    Tensor reshaped(const Tensor& real, const Axes& axes, const StepShape& shape) const;
    Operand resizedInput(Operand input, const Axes& axes, const StepShape& shape) const;
    void maskCells(const Tensor& mask, const StepShape& shape, std::string& bytes) const;

    const Ggml& m_ggml;
    Operator m_real;
    std::int64_t m_rows;
    std::vector<std::uint32_t> m_visible;
    bool m_recurrent;
    Axes m_result;
    std::array<Axes, std::tuple_size_v<decltype(Tensor::src)>> m_inputs;
};

} // namespace neartie::preload::tracer
