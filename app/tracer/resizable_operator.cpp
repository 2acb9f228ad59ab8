#include "resizable_operator.h"

#include <cmath>
#include <cstring>

namespace neartie::preload::tracer {
namespace {

constexpr const char* RowsNotFound = "the rows of the step could not be told apart in it";

/// Calls `use` with each index of the last three dimensions.
template <typename Use>
void forEachPart(const Tensor& tensor, Use use) {
    for (std::int64_t i3 = 0; i3 < tensor.ne[3]; ++i3)
        for (std::int64_t i2 = 0; i2 < tensor.ne[2]; ++i2)
            for (std::int64_t i1 = 0; i1 < tensor.ne[1]; ++i1)
                use(std::array<std::int64_t, 4>{0, i1, i2, i3});
}

std::size_t offsetOf(const Tensor& tensor, const std::array<std::int64_t, 4>& index) {
    std::size_t offset = 0;
    for (std::size_t axis = 0; axis < index.size(); ++axis)
        offset += index[axis] * tensor.nb[axis];
    return offset;
}

} // namespace

ResizableOperator::ResizableOperator(const Ggml& ggml, Operator real, const PlannedNode& node, std::size_t rows,
                                     std::vector<std::uint32_t> visible)
    : m_ggml(ggml), m_real(std::move(real)), m_rows(static_cast<std::int64_t>(rows)), m_visible(std::move(visible)),
      m_recurrent(node.division == Division::Leading || node.op == "SSM_CONV"), m_result(axesOfResult(node)) {
    if (ggml.elementSize(m_real.node) != sizeof(float))
        throw Refusal("its result is not in float32");
    for (std::size_t slot = 0; slot < m_inputs.size(); ++slot) {
        const std::optional<Operand>& input = m_real.inputs[slot];
        if (!input || input->weights != nullptr)
            continue;
        if (input->tensor.nb[0] != ggml.elementSize(input->tensor))
            throw Refusal("one of its inputs is transposed");
        m_inputs[slot] = axesOfInput(node, slot);
    }
}

bool ResizableOperator::readsCache() const {
    return std::ranges::any_of(m_inputs, [](const Axes& axes) { return axes.cells != NoAxis; });
}

ResizableOperator::Axes ResizableOperator::axesOfRows(const Tensor& tensor, std::size_t axisIfOneRow) const {
    const std::size_t axis = m_rows == 1 ? axisIfOneRow : firstDimensionOfRows(tensor, m_rows);
    if (axis == 0 || tensor.ne[axis] % m_rows != 0)
        throw Refusal(RowsNotFound);
    return {.rows = axis, .entriesOfRow = tensor.ne[axis] / m_rows};
}

ResizableOperator::Axes ResizableOperator::axesOfResult(const PlannedNode& node) const {
    switch (node.division) {
    case Division::Rows:
    case Division::Outputs:
        return axesOfRows(m_real.node, node.op == "MUL_MAT_ID" ? 2 : 1);
    case Division::Heads:
        return {.rows = 1};
    case Division::Scores:
        return {.rows = 1, .cells = 0, .role = Axes::Role::Scores};
    case Division::Leading:
        if (m_real.node.ne[1] > m_rows)
            return {.rows = 1, .after = m_real.node.ne[1] - m_rows};
        [[fallthrough]];
    default:
        throw Refusal(RowsNotFound);
    }
}

ResizableOperator::Axes ResizableOperator::axesOfInput(const PlannedNode& node, std::size_t slot) const {
    constexpr Axes Mask{.rows = 1, .cells = 0, .role = Axes::Role::Mask};
    const Tensor& input = m_real.inputs[slot].value().tensor;
    const bool inAttention = node.division == Division::Scores || node.division == Division::Heads;
    if (node.op == "FLASH_ATTN_EXT" && slot == 5)
        return {.cells = 0, .role = Axes::Role::CellList};
    if (node.op == "FLASH_ATTN_EXT" && slot > 3)
        throw Refusal("it has inputs that Neartie does not know");
    if (node.op == "FLASH_ATTN_EXT")
        return slot == 0 ? Axes{.rows = 1} : slot == 3 ? Mask : Axes{.cells = 1};
    if (node.op == "SOFT_MAX" && inAttention && slot == 1)
        return Mask;
    if (node.op == "MUL_MAT" && inAttention && slot == 0)
        return {.cells = node.division == Division::Scores ? std::size_t{1} : 0};
    if (node.op == "ROPE" && slot == 1)
        return {.rows = 0, .role = Axes::Role::Positions};
    if (node.op == "SSM_CONV")
        return {.rows = 0, .before = input.ne[0] - m_rows};

    switch (node.divisionOfInput[slot]) {
    case Division::Rows:
    case Division::Outputs:
        return axesOfRows(input, node.op == "MUL_MAT_ID" && slot == 1 ? 2 : 1);
    case Division::Scores:
        return {.rows = 1, .cells = 0, .role = Axes::Role::Scores};
    case Division::None:
        // The server gives some inputs a value for each row, such as a scale.
        return isOneOf(node.op, {"MUL", "ADD"}) && input.ne[m_result.rows] == m_real.node.ne[m_result.rows] ? m_result
                                                                                                            : Axes();
    default:
        if (input.ne[m_result.rows] != m_real.node.ne[m_result.rows])
            throw Refusal(RowsNotFound);
        return {.rows = m_result.rows, .entriesOfRow = m_result.entriesOfRow};
    }
}

std::vector<std::size_t> ResizableOperator::placesOfProbe(std::size_t rows) const {
    return m_recurrent ? std::vector<std::size_t>{0} : std::vector<std::size_t>{0, rows / 2, rows - 1};
}

/// The dimensions keep their order in memory, and a gap wherever they had one, because a backend may choose its kernel
/// by that.
Tensor ResizableOperator::reshaped(const Tensor& real, const Axes& axes, const StepShape& shape) const {
    Tensor tensor = real;
    // Older builds pad the rows of the mask, and their devices rely on it.
    constexpr std::int64_t MaskPadding = 64;
    const auto rows = static_cast<std::int64_t>(shape.rows);
    if (axes.role == Axes::Role::Mask && tensor.ne[1] > m_rows)
        tensor.ne[1] = (rows + MaskPadding - 1) / MaskPadding * MaskPadding;
    else if (axes.rows != NoAxis)
        tensor.ne[axes.rows] = axes.before + rows * axes.entriesOfRow + axes.after;
    if (axes.cells != NoAxis && shape.cacheLength > 0)
        tensor.ne[axes.cells] = static_cast<std::int64_t>(shape.cacheLength);

    std::array<std::size_t, 3> order{1, 2, 3};
    std::ranges::stable_sort(order, {}, [&](std::size_t dimension) {
        return tensor.ne[dimension] == 1 && dimension == 3 ? SIZE_MAX : tensor.nb[dimension];
    });
    const std::size_t largestGap = m_ggml.sizeOf(real, real.ne[0]);
    std::size_t realExtent = largestGap;
    for (std::size_t extent = m_ggml.sizeOf(tensor, tensor.ne[0]); const std::size_t dimension : order) {
        const std::size_t gap =
            real.ne[dimension] > 1 && real.nb[dimension] > realExtent ? real.nb[dimension] - realExtent : 0;
        tensor.nb[dimension] = extent + std::min(gap, largestGap);
        extent = tensor.nb[dimension] * tensor.ne[dimension];
        realExtent = real.ne[dimension] > 1 ? real.nb[dimension] * real.ne[dimension] : realExtent;
    }
    return tensor;
}

/// The other rows see only a few cells, which keeps a wide step cheap.
void ResizableOperator::maskCells(const Tensor& mask, const StepShape& shape, std::string& bytes) const {
    constexpr std::uint16_t HiddenInHalf = 0xFC00;
    constexpr float Hidden = -INFINITY;
    const std::vector<std::size_t> places = placesOfProbe(shape.rows);
    bytes.assign(bytes.size(), '\0');
    forEachPart(mask, [&](std::array<std::int64_t, 4> index) {
        const bool isProbe = std::ranges::count(places, static_cast<std::size_t>(index[1])) > 0;
        for (index[0] = static_cast<std::int64_t>(isProbe ? shape.cellsSeen : m_visible.size()); index[0] < mask.ne[0];
             ++index[0])
            std::memcpy(&bytes[offsetOf(mask, index)],
                        mask.nb[0] == sizeof Hidden ? static_cast<const void*>(&Hidden) : &HiddenInHalf, mask.nb[0]);
    });
}

Operand ResizableOperator::resizedInput(Operand input, const Axes& axes, const StepShape& shape) const {
    const std::string real = input.read(0, m_ggml.spanOf(input.tensor));
    if (axes.role == Axes::Role::Positions) {
        // Some models have several positions for each token. They come as one whole list after another.
        input.tensor.ne = {m_rows, input.tensor.ne[0] / m_rows, 1, 1};
        input.tensor.nb[1] = m_rows * input.tensor.nb[0];
    }
    Tensor tensor = reshaped(input.tensor, axes, shape);
    std::string bytes(m_ggml.spanOf(tensor), '\0');
    if (axes.role == Axes::Role::Mask && shape.cacheLength > 0) {
        maskCells(tensor, shape, bytes);
        return operandOf(tensor, std::move(bytes));
    }
    if (axes.role == Axes::Role::CellList && shape.cacheLength > 0) {
        for (std::int32_t cell = 0; cell < tensor.ne[0]; ++cell)
            std::memcpy(&bytes[cell * sizeof cell], &cell, sizeof cell);
        return operandOf(tensor, std::move(bytes));
    }

    // For each dimension, the real entry that each new one repeats.
    std::array<std::vector<std::int64_t>, 4> sources;
    const std::vector<std::size_t> places = placesOfProbe(shape.rows);
    for (std::size_t dimension = 0; dimension < sources.size(); ++dimension) {
        for (std::int64_t entry = 0; entry < tensor.ne[dimension]; ++entry) {
            std::int64_t source = entry;
            if (dimension == axes.rows && entry >= axes.before) {
                const auto [place, part] = std::div(entry - axes.before, axes.entriesOfRow);
                const bool isProbe = std::ranges::count(places, static_cast<std::size_t>(place)) > 0;
                source = axes.before +
                         (isProbe ? static_cast<std::int64_t>(shape.probe) : place % m_rows) * axes.entriesOfRow + part;
            } else if (dimension == axes.cells && shape.cacheLength > 0) {
                source = m_visible[entry % m_visible.size()];
            }
            sources[dimension].push_back(source);
        }
    }
    const bool byElement = axes.rows == 0 || (axes.cells == 0 && shape.cacheLength > 0);
    // The scores of cells that the probe does not see stay zero.
    const std::int64_t elements =
        axes.role == Axes::Role::Scores && byElement ? static_cast<std::int64_t>(shape.cellsSeen) : tensor.ne[0];
    const std::size_t size = byElement ? tensor.nb[0] : m_ggml.sizeOf(tensor, tensor.ne[0]);
    forEachPart(tensor, [&](std::array<std::int64_t, 4> at) {
        for (; at[0] < (byElement ? elements : 1); ++at[0])
            real.copy(
                &bytes[offsetOf(tensor, at)], size,
                offsetOf(input.tensor, {sources[0][at[0]], sources[1][at[1]], sources[2][at[2]], sources[3][at[3]]}));
    });
    if (axes.role == Axes::Role::Positions) {
        tensor.ne = {elementsOf(tensor), 1, 1, 1};
        tensor.nb = {tensor.nb[0], bytes.size(), bytes.size(), bytes.size()};
    }
    return operandOf(tensor, std::move(bytes));
}

Operator ResizableOperator::resized(const StepShape& shape) const {
    Operator made = m_real;
    made.node = reshaped(m_real.node, m_result, shape);
    for (std::size_t slot = 0; slot < m_inputs.size(); ++slot)
        if (std::optional<Operand>& input = made.inputs[slot]; input && input->weights == nullptr)
            input = resizedInput(*input, m_inputs[slot], shape);
    return made;
}

std::vector<std::size_t> ResizableOperator::elementsAt(const Tensor& result, std::size_t place,
                                                       const StepShape& shape) const {
    const std::size_t width = m_result.cells == 0 && shape.cacheLength > 0 ? shape.cellsSeen : result.ne[0];
    std::vector<std::size_t> elements;
    forEachPart(result, [&](const std::array<std::int64_t, 4>& index) {
        if (static_cast<std::size_t>(index[m_result.rows] / m_result.entriesOfRow) == place)
            for (std::size_t column = 0; column < width; ++column)
                elements.push_back(offsetOf(result, index) / sizeof(float) + column);
    });
    return elements;
}

} // namespace neartie::preload::tracer
