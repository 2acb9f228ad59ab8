#pragma once

#include "workshop.h"

namespace neartie::preload::invariant {

/// ggml's MUL_MAT and MUL_MAT_ID, with one order of summation for a row in any step.
class MatrixProduct {
public:
    explicit MatrixProduct(const Workshop& workshop) : m_workshop(workshop) {}

    /// Makes room for the node's inputs. It must come before the threads begin.
    void reserveFor(const Tensor& node);
    void compute(const Tensor& node, const Worker& worker);

private:
    /// Some inputs that all go through one matrix: an expert's, or one of a stack.
    struct InputChunk {
        const char* matrix = nullptr;
        std::size_t first = 0, count = 0; ///< In `m_inputs` and `m_outputs`.
    };

    std::size_t sizeOfInput(const Tensor& weights) const;
    const char* inputAt(const Tensor& node, std::size_t i1, std::size_t i2, std::size_t i3);
    void convertInputs(const Tensor& node, const Worker& worker);
    void listChunks(const Tensor& node);
    void addChunks(const Tensor& weights, const char* matrix, std::size_t first);
    void multiply(const Tensor& weights, const InputChunk& chunk, std::size_t firstRow, std::size_t rows) const;

    const Workshop& m_workshop;
    Scratch m_converted;
    std::vector<const char*> m_inputs;
    std::vector<float*> m_outputs;
    std::vector<InputChunk> m_chunks;
    std::vector<std::vector<std::array<std::size_t, 2>>> m_usesOfExpert;
    PartCounter m_parts;
};

} // namespace neartie::preload::invariant
