#pragma once

#include "preload/ggml_api.h"

#include <functional>
#include <optional>
#include <vector>

namespace neartie::preload::tracer {

/// An input of an operator, with a way to read it while the graph goes on.
struct Operand {
    Tensor tensor{};
    std::function<std::string(std::size_t offset, std::size_t size)> read;
    const Tensor* weights = nullptr; ///< Set if it is weights of the model, which stay where they are.
};

/// A node of a graph, taken out of it.
struct Operator {
    Tensor node{};
    std::array<std::optional<Operand>, std::tuple_size_v<decltype(Tensor::src)>> inputs;
};

std::vector<float> floatsIn(std::string_view bytes);

/// Such as "q8_0, f32".
std::string typesOfInputs(const Ggml& ggml, const Tensor& node);

Operand operandOf(const Tensor& tensor, std::string bytes);

/// Some backends rearrange weights as they load them, so those are read from the model's files.
void noteModelFile(const char* path);

/// Call it before the node runs, because many operators overwrite their input. `original` gives the tensor that a
/// device's copy was made from. Throws Refusal.
Operator operatorOf(const Ggml& ggml, const Tensor& node, const std::function<const Tensor*(const Tensor*)>& original);

} // namespace neartie::preload::tracer
