#pragma once

// Finds out in which order a kernel added up a dot product, by trying the usual orders until one gives its bits.

#include "operand.h"
#include "trace_file.h"

namespace neartie::preload::tracer {

/// The `sum` of docs/trace.md, for the value at `shown` of one row of a matrix product. `elements` are the places of
/// that row's values in the result, and `sides` has them as A and B computed them. Throws Refusal.
Json describeSum(const Ggml& ggml, const Operator& given, std::span<const std::size_t> elements,
                 const std::array<std::vector<float>, 2>& sides, std::size_t shown);

} // namespace neartie::preload::tracer
