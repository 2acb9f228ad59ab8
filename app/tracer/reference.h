#pragma once

#include "operand.h"

#include <span>

namespace neartie::preload::tracer {

/// One element of an operator's result.
struct Exact {
    double value = 0; ///< Computed in float64.
    /// How far from that a sound kernel may come if it rounds as coarsely as any of ggml's do: inputs to 8 bits, and
    /// sums in float16.
    double allowance = 0;
};

/// The two rows whose dot product is this element of a MUL_MAT: the weights, and the input. Throws Refusal.
std::array<std::vector<double>, 2> factorsOf(const Ggml& ggml, const Operator& given, std::size_t element);

/// `elements` are numbered through the node's whole result. Empty if there is no reference for this operator with
/// these parameters and types.
std::vector<Exact> referenceOf(const Ggml& ggml, const Operator& given, std::span<const std::size_t> elements);

} // namespace neartie::preload::tracer
