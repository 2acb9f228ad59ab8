#include "matrix_product.h"

#include <cmath>
#include <cstring>
#include <utility>

namespace neartie::preload::invariant {
namespace {

/// A chunk's inputs stay in the second-level cache while the weights pass by.
constexpr std::size_t BytesOfChunk = std::size_t{160} << 10U;
constexpr std::size_t MostRowsOfPart = 256;

/// Mean pooling is a product that sums over the rows of the step, with a zero for each row of another request. So this
/// adds only the other terms, one by one.
void pool(const Tensor& node, const Worker& worker) {
    const Tensor& values = *node.src[0];
    const Tensor& shares = *node.src[1];
    for (std::size_t column = worker.index; std::cmp_less(column, node.ne[0]); column += worker.count) {
        for (std::int64_t request = 0; request < node.ne[1]; ++request) {
            double sum = 0;
            for (std::int64_t row = 0; row < values.ne[0]; ++row)
                if (const double share = floatRowOf(shares, request)[row]; share != 0)
                    sum += share * floatRowOf(values, column)[row];
            floatRowOf(node, request)[column] = static_cast<float>(sum);
        }
    }
}

} // namespace

/// 0 if they are taken as the floats that they are.
std::size_t MatrixProduct::sizeOfInput(const Tensor& weights) const {
    const TypeInfo& type = m_workshop.typeOf(weights);
    if (!type.format)
        return weights.ne[0] / type.secondBlockLength * type.secondBlockSize;
    return isQuantised(*type.format) ? sizeOfQuantised(*type.format, weights.ne[0]) : 0;
}

void MatrixProduct::reserveFor(const Tensor& node) {
    const Tensor& inputs = *node.src[1];
    m_converted.withRoomFor(sizeOfInput(*node.src[0]) * inputs.ne[1] * inputs.ne[2] * inputs.ne[3]);
}

const char* MatrixProduct::inputAt(const Tensor& node, std::size_t i1, std::size_t i2, std::size_t i3) {
    const Tensor& inputs = *node.src[1];
    const std::size_t size = sizeOfInput(*node.src[0]);
    return size == 0 ? rowOf(inputs, i1, i2, i3)
                     : m_converted.data() + ((i3 * inputs.ne[2] + i2) * inputs.ne[1] + i1) * size;
}

void MatrixProduct::convertInputs(const Tensor& node, const Worker& worker) {
    const Tensor& inputs = *node.src[1];
    const TypeInfo& type = m_workshop.typeOf(*node.src[0]);
    const std::size_t size = sizeOfInput(*node.src[0]);
    const std::size_t count = size == 0 ? 0 : inputs.ne[1] * inputs.ne[2] * inputs.ne[3];
    for (std::size_t index = count * worker.index / worker.count; index < count * (worker.index + 1) / worker.count;
         ++index) {
        const float* row = floatRowOf(inputs, index % inputs.ne[1], index / inputs.ne[1] % inputs.ne[2],
                                      index / inputs.ne[1] / inputs.ne[2]);
        if (type.format)
            m_workshop.kernels.quantise(*type.format, row, inputs.ne[0], m_converted.data() + index * size);
        else
            type.toSecond(row, m_converted.data() + index * size, inputs.ne[0]);
    }
}

/// For the inputs from `first` to the last that is listed so far.
void MatrixProduct::addChunks(const Tensor& weights, const char* matrix, std::size_t first) {
    constexpr std::size_t Multiple = 12;
    const std::size_t size = sizeOfInput(weights) > 0 ? sizeOfInput(weights) : weights.ne[0] * sizeof(float);
    const std::size_t count = m_inputs.size() - first;
    const std::size_t chunks = partsOf(count, std::max(BytesOfChunk / size, 2 * Multiple));
    for (std::size_t done = 0; done < count; done += m_chunks.back().count)
        m_chunks.push_back(
            {matrix, first + done, std::min(count - done, partsOf(partsOf(count, chunks), Multiple) * Multiple)});
}

void MatrixProduct::listChunks(const Tensor& node) {
    const Tensor& weights = *node.src[0];
    const Tensor& inputs = *node.src[1];
    m_inputs.clear();
    m_outputs.clear();
    m_chunks.clear();
    const Tensor* choices = node.src[2];
    if (choices == nullptr) {
        for (std::int64_t i3 = 0, first = 0; i3 < inputs.ne[3]; ++i3) {
            for (std::int64_t i2 = 0; i2 < inputs.ne[2]; ++i2) {
                for (std::int64_t i1 = 0; i1 < inputs.ne[1]; ++i1) {
                    m_inputs.push_back(inputAt(node, i1, i2, i3));
                    m_outputs.push_back(floatRowOf(node, i1, i2, i3));
                }
                // Several matrices of inputs may share one of weights.
                const std::int64_t sharing = inputs.ne[2] / weights.ne[2];
                if ((i2 + 1) % sharing == 0)
                    addChunks(weights, rowOf(weights, 0, i2 / sharing, i3 / (inputs.ne[3] / weights.ne[3])),
                              std::exchange(first, std::ssize(m_inputs)));
            }
        }
        return;
    }
    m_usesOfExpert.resize(weights.ne[2]);
    for (std::size_t row = 0; std::cmp_less(row, choices->ne[1]); ++row) {
        for (std::size_t slot = 0; std::cmp_less(slot, choices->ne[0]); ++slot) {
            std::uint32_t expert = 0;
            std::memcpy(&expert, rowOf(*choices, row) + slot * choices->nb[0], sizeof expert);
            if (expert < m_usesOfExpert.size())
                m_usesOfExpert[expert].push_back({slot, row});
            else
                std::fill_n(floatRowOf(node, slot, row), node.ne[0], 0.0F);
        }
    }
    for (std::size_t expert = 0; expert < m_usesOfExpert.size(); ++expert) {
        const std::size_t first = m_inputs.size();
        for (const auto& [slot, row] : m_usesOfExpert[expert]) {
            m_inputs.push_back(inputAt(node, slot % inputs.ne[1], row, 0));
            m_outputs.push_back(floatRowOf(node, slot, row));
        }
        m_usesOfExpert[expert].clear();
        addChunks(weights, rowOf(weights, 0, expert), first);
    }
}

void MatrixProduct::multiply(const Tensor& weights, const InputChunk& chunk, std::size_t firstRow,
                             std::size_t rows) const {
    const TypeInfo& type = m_workshop.typeOf(weights);
    const auto length = static_cast<std::size_t>(weights.ne[0]);
    std::array<const char*, MostRowsOfPart> starts;
    for (std::size_t row = 0; row < rows; ++row)
        starts[row] = chunk.matrix + (firstRow + row) * weights.nb[1];
    const auto inputs = std::span(m_inputs).subspan(chunk.first, chunk.count);
    const auto outputs = std::span(m_outputs).subspan(chunk.first, chunk.count);
    if (type.format) {
        thread_local Scratch scratch;
        return m_workshop.kernels.multiply({*type.format,
                                            length,
                                            {starts.data(), rows},
                                            inputs,
                                            outputs,
                                            firstRow,
                                            scratch.withRoomFor(scratchFor(length))});
    }
    // One dot product at a time cannot depend on the others.
    for (std::size_t row = 0; row < rows; ++row)
        for (std::size_t input = 0; input < inputs.size(); ++input)
            type.dot(static_cast<int>(length), outputs[input] + firstRow + row, 0, starts[row], 0, inputs[input], 0, 1);
}

void MatrixProduct::compute(const Tensor& node, const Worker& worker) {
    const Tensor& weights = *node.src[0];
    if (isComputed(weights))
        return pool(node, worker);
    if (worker.leads()) {
        listChunks(node);
        m_parts.reset(worker);
    }
    convertInputs(node, worker);
    worker.waitForAll();

    // Each thread gets several parts, so that a slow one does not hold up the rest.
    constexpr std::size_t PartsOfThread = 6, FewestRows = 16;
    const auto rows = static_cast<std::size_t>(weights.ne[1]);
    const std::size_t wanted = worker.count == 1 ? rows : rows * m_chunks.size() / (PartsOfThread * worker.count);
    const std::size_t rowsOfPart = std::clamp(wanted / FewestRows * FewestRows, FewestRows, MostRowsOfPart);
    const std::size_t partsOfChunk = partsOf(rows, rowsOfPart);
    for (std::size_t part = worker.index; part < m_chunks.size() * partsOfChunk; part = m_parts.next()) {
        const std::size_t firstRow = part % partsOfChunk * rowsOfPart;
        multiply(weights, m_chunks[part / partsOfChunk], firstRow, std::min(rowsOfPart, rows - firstRow));
    }
}

} // namespace neartie::preload::invariant
