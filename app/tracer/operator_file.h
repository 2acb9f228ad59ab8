#pragma once

#include "reference.h"

namespace neartie::preload::tracer {

/// The file that resources/report/show_operator.c reads. `values` are what the server computed for these elements of
/// the result, and `exact` may be empty. Throws Refusal if the inputs are too large.
std::string operatorFileOf(const Ggml& ggml, const Operator& given, const std::string& backend,
                           std::span<const std::size_t> elements, std::span<const float> values,
                           std::span<const Exact> exact);

} // namespace neartie::preload::tracer
